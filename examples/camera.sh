#!/bin/sh
# Prints a JSON line for each event in whatever ffmpeg can open. Further arguments go to `seidkit listen`.
#
#     examples/camera.sh rtsp://camera.local/stream --only alarm
#     examples/camera.sh examples/sample.flac
set -eu
source=$1
shift
ffmpeg -nostdin -loglevel error -i "$source" -vn -f s16le -ac 1 -ar 16000 - |
    seidkit listen - --rate 16000 --format jsonl "$@"
