// The recordings, the player and the table. Text from a recording only ever becomes textContent, never markup.

const PAGE_ROWS = 200;

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function readRecording(element) {
  const recording = { element, ...JSON.parse(element.querySelector(".facts").textContent) };
  const readRow = (row, colour) => row.map(([start, end, score, label, path]) => (
    { recording, colour, start, end, duration: end - start, score, label, path, shown: true }
  ));
  recording.rows = recording.lanes.flatMap(({ rows, colour }) => rows.map((row) => readRow(row, colour)));
  recording.events = recording.rows.flat().sort((a, b) => a.start - b.start);
  return recording;
}

const recordings = [...document.querySelectorAll(".recording")].map(readRecording);
const events = recordings.flatMap((recording) => recording.events);
events.forEach((event, order) => (event.order = order));

const sound = byId("sound");
const timeline = new Timeline(byId("overview"), byId("detail"), (event, time) => (event ? choose(event) : play(time)));
let stopAt = Infinity, listed = [], sorting = { key: "order", sign: 1 };

function openRecording(recording) {
  if (recording === timeline.recording) return;
  const text = atob(recording.element.querySelector(".sound").textContent), bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  sound.onloadedmetadata = null;
  URL.revokeObjectURL(sound.src);
  sound.src = URL.createObjectURL(new Blob([bytes], { type: "audio/mpeg" }));
  document.title = byId("name").textContent = recording.name;
  byId("recordings").selectedIndex = recordings.indexOf(recording);
  byId("summary").textContent = `${clock(recording.duration, 0)} long, ${counted(recording.events.length, "event")}`;
  timeline.open(recording);
  showTime();
}

function play(from, to = Infinity) {
  sound.onloadedmetadata = sound.readyState ? null : () => play(from, to); // or it would begin at the very start
  if (!sound.readyState) return;
  stopAt = to;
  sound.currentTime = from + LOOK.lead;
  sound.play().catch(() => {}); // another click came before it started
}

function toggle() {
  if (sound.paused) play(sound.ended ? 0 : timeline.time);
  else sound.pause();
}

function showTime() {
  const time = clamp(sound.currentTime - LOOK.lead, 0, timeline.recording.duration);
  if (time >= stopAt) sound.pause();
  timeline.follow(time);
  byId("clock").value = clock(time, 2);
  byId("play").textContent = sound.paused ? "Play" : "Pause";
  cancelAnimationFrame(showTime.due);
  if (!sound.paused) showTime.due = requestAnimationFrame(showTime);
}

function choose(event) {
  openRecording(event.recording);
  timeline.chosen?.row?.classList.remove("chosen");
  timeline.chosen = event;
  timeline.reveal(event);
  if (!event.row?.isConnected) listFrom(listed.indexOf(event) - PAGE_ROWS / 2);
  event.row.classList.add("chosen");
  event.row.scrollIntoView({ block: "nearest" });
  play(event.start, event.end);
}

function rowOf(event) {
  const row = Object.assign(document.createElement("tr"), { tabIndex: 0, onclick: () => choose(event) });
  const cells = [
    ["file", event.recording.name], ["number", clock(event.start, 2)], ["number", clock(event.end, 2)],
    ["number", event.duration.toFixed(2)], ["label", event.label], ["number", event.score.toFixed(2)], ["path", event.path],
  ];
  for (const [className, textContent] of cells) Object.assign(row.insertCell(), { className, textContent });
  row.style.setProperty("--colour", event.colour);
  row.classList.toggle("chosen", event === timeline.chosen);
  row.onkeydown = ({ key }) => key === "Enter" && choose(event);
  return row;
}

// The table holds a window of the rows, which grows at whichever end it is scrolled to.
let first = 0;
const rowsOf = (from, to) => listed.slice(from, to).map((event) => (event.row = rowOf(event)));

function listFrom(index) {
  first = Math.max(index, 0);
  byId("rows").replaceChildren(...rowsOf(first, first + PAGE_ROWS));
}

function listMore() {
  const scroller = byId("scroller"), rows = byId("rows"), { scrollTop, scrollHeight, clientHeight } = scroller;
  const end = first + rows.children.length, earlier = Math.max(first - PAGE_ROWS, 0);
  if (scrollHeight - scrollTop - clientHeight < 400) rows.append(...rowsOf(end, end + PAGE_ROWS));
  else if (scrollTop < 400 && first) {
    rows.prepend(...rowsOf(earlier, first));
    scroller.scrollTop = scrollTop + scroller.scrollHeight - scrollHeight;
    first = earlier;
  }
}

function filter() {
  const plain = (text) => text.toLowerCase().replaceAll("_", " "), words = plain(byId("search").value).split(/\s+/);
  const label = byId("label").value, least = byId("least").valueAsNumber, { key, sign } = sorting;
  for (const event of events) {
    event.text ??= plain(`${event.path} ${recordings.length > 1 ? event.recording.name : ""}`);
    event.shown = event.score >= least && (!label || event.label === label) && words.every((word) => event.text.includes(word));
  }
  listed = events.filter(({ shown }) => shown).sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])));
  byId("least-value").value = least.toFixed(2);
  byId("count").value = `${listed.length < events.length ? `${listed.length} of ` : ""}${counted(events.length, "event")}`;
  listFrom(0);
  byId("scroller").scrollTop = 0;
  timeline.redraw();
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  sorting = { key: heading.dataset.key, sign };
  filter();
}

function offerChoices() {
  const counts = new Map(), single = recordings.length < 2;
  for (const { label } of events) counts.set(label, (counts.get(label) ?? 0) + 1);
  for (const label of [...counts.keys()].sort()) byId("label").add(new Option(`${label} (${counts.get(label)})`, label));
  for (const { name, events } of recordings) byId("recordings").add(new Option(`${name} (${events.length})`));
  document.body.classList.toggle("single", single);
  [byId("recordings").hidden, byId("name").hidden] = [single, !single];
}

function listen() {
  for (const id of ["search", "label", "least"]) byId(id).oninput = filter;
  for (const heading of document.querySelectorAll("th")) heading.onclick = () => sortBy(heading);
  byId("recordings").onchange = ({ target }) => openRecording(recordings[target.selectedIndex]);
  byId("scroller").onscroll = listMore;
  byId("play").onclick = toggle;
  byId("zoom-in").onclick = () => timeline.zoom(0.5);
  byId("zoom-out").onclick = () => timeline.zoom(2);
  byId("zoom-all").onclick = () => timeline.look(0, Infinity);
  sound.onplay = sound.onpause = sound.ontimeupdate = showTime;
  document.onkeydown = (press) => {
    if (press.key === " " && !press.target.closest("input, select, button")) [press.preventDefault(), toggle()];
  };
}

if (recordings.length) {
  offerChoices();
  listen();
  openRecording(recordings[0]);
  filter();
} else {
  byId("name").textContent = "No recordings";
  byId("timeline").hidden = byId("events").hidden = true;
}
