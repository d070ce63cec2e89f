"""Short utterances from templates: what people say to a voice assistant, its answers, and everyday talk."""

import re

import numpy as np

WORDS = {
    "greeting": "Hey|Okay|Hello|Hi",
    "assistant": "computer|Nova|Juniper|speaker|Atlas|Marlowe|Echo|Pixel|Sasha|robot|Alexa|Google|Siri",
    "person": "Maria|my brother|the plumber|Doctor Chen|your neighbour|Joseph|our teacher|Priya|the driver|Grandma",
    "city": "Lisbon|Chicago|Nairobi|Osaka|Glasgow|Buenos Aires|Zurich|Perth|Quebec|Mumbai|Seattle|Cairo",
    "room": "kitchen|bedroom|garage|hallway|office|living room|basement|garden",
    "device": "lights|fan|heating|television|radio|oven|dishwasher|camera",
    "genre": "jazz|classical music|rock|folk songs|hip hop|piano music|reggae|film music|the blues",
    "day": "today|tomorrow|on Monday|this evening|next Thursday|on Saturday|at the weekend",
    "number": "two|three|five|six|eight|eleven|twelve|fifteen|twenty|thirty four|forty five|sixty seven",
    "hour": "six|seven thirty|noon|a quarter past eight|nine fifteen|ten to four|midnight",
    "weather": "sunny|cloudy|wet and windy|foggy|mostly clear|freezing|hot and humid",
    "food": "eggs|orange juice|fresh bread|cheese|mushrooms|coffee|rice|peaches|yoghurt",
    "thing": "umbrella|bicycle|photograph|suitcase|ladder|newspaper|violin|jacket|envelope|toolbox|map|chair",
    "quality": "yellow|heavy|broken|enormous|cheap|shiny|old|unusual|wooden|smooth|missing|favourite",
    "did": "found|dropped|painted|borrowed|measured|sold|hid|repaired|chose|forgot|washed|brought",
    "place": "behind the station|under the stairs|near the bridge|at the market|by the shore|outside the church",
    "when": "yesterday|last winter|after lunch|before sunrise|years ago|during the storm|just now",
}
WAKE_WORDS = ("{greeting} {assistant}.", "{greeting}, {assistant}!", "{assistant}?", "{assistant}.")
REQUESTS = (
    "Play some {genre} in the {room}.",
    "What's the weather in {city} {day}?",
    "Set a timer for {number} minutes.",
    "Wake me at {hour} {day}.",
    "Switch off the {room} {device}.",
    "Add {food} to my shopping list.",
    "How far is {city} from {city}?",
    "Call {person}, please.",
    "What is {number} times {number}?",
    "Remind me about the {thing} {day}.",
    "Turn up the {device}.",
)
ANSWERS = (
    "Here is some {genre}.",
    "In {city} it is {weather}, with a high of {number} degrees.",
    "{number} minutes, starting now.",
    "Your alarm is set for {hour}.",
    "Sorry, I can't reach the {device} in the {room}.",
    "I've put {food} on your list.",
    "You have {number} messages. The first is from {person}.",
    "It should be {weather} {day}.",
    "Sure.",
    "All right, calling {person}.",
)
STATEMENTS = (
    "{person} {did} the {quality} {thing} {when}.",
    "{when}, we {did} that {thing} {place}.",
    "Have you seen the {quality} {thing}?",
    "I think {person} is going to {city} {day}.",
    "Nobody knows who {did} the {thing}, or why.",
    "They sell {food} and {food} {place}.",
    "Well, it was {weather} {when}, so we stayed in the {room}.",
    "Look at this {quality} {thing}!",
    "Shall we meet {place} at {hour}?",
    "Although the {thing} was {quality}, {person} {did} it anyway.",
)
# Each espeak-ng language reads numerals in its own words, which gives native sounds without translations.
NUMERALS = "{}, {}."


def sentence(rng: np.random.Generator) -> str:
    """An English wake word, request, answer or statement."""
    templates = (WAKE_WORDS, REQUESTS, ANSWERS, STATEMENTS)[rng.choice(4, p=[0.16, 0.27, 0.27, 0.3])]
    text = re.sub(r"{(\w+)}", lambda slot: rng.choice(WORDS[slot[1]].split("|")), str(rng.choice(templates)))
    return text[0].upper() + text[1:]


def numerals(rng: np.random.Generator) -> str:
    """Two numbers, for a voice of any language."""
    return NUMERALS.format(rng.integers(1000), rng.integers(100))
