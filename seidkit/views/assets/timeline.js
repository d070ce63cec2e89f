// The spectrogram and the lanes of one recording, of which only the part in view is ever drawn.

const GUTTER = 92, SPECTROGRAM = 180, ROW = 24, AXIS = 22, OVERVIEW = 34, LEAST_SPAN = 0.5;
const STEPS = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function clock(seconds, decimals) {
  const rounded = Number(seconds.toFixed(decimals)), minutes = Math.floor(rounded / 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return minutes < 60 ? `${minutes}:${rest}` : `${Math.floor(minutes / 60)}:${`${minutes % 60}`.padStart(2, "0")}:${rest}`;
}

function scratch(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", { willReadFrequently: true });
}

// The colour of each of the 256 greys, as packed pixels.
function palette([darkest, brightest]) {
  const pen = scratch(256, 1), ramp = pen.createLinearGradient(darkest, 0, brightest, 0);
  LOOK.colours.forEach((colour, at) => ramp.addColorStop(at / (LOOK.colours.length - 1), colour));
  pen.fillStyle = ramp;
  pen.fillRect(0, 0, 256, 1);
  return new Uint32Array(pen.getImageData(0, 0, 256, 1).data.buffer);
}

// Sizes a canvas for the screen's density, and returns a pen that counts in CSS pixels.
function penFor(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
}

function box(pen, colour, ...place) {
  pen.fillStyle = colour;
  pen.fillRect(...place);
}

function write(pen, colour, align, text, ...place) {
  Object.assign(pen, { fillStyle: colour, textAlign: align }).fillText(text, ...place);
}

class Timeline {
  constructor(overview, detail, onPick) {
    Object.assign(this, { overview, detail, onPick, recording: null, chosen: null, time: 0, strips: new Map() });
    this.listen();
    new ResizeObserver(() => this.redraw()).observe(detail);
  }

  open(recording) {
    Object.assign(this, { recording, images: new Map(), colours: palette(recording.limits), time: 0 });
    this.strips.clear();
    this.look(0, recording.duration > 180 ? 60 : recording.duration);
  }

  look(start, span) {
    const duration = Math.max(this.recording.duration, 0.01);
    this.span = clamp(span, Math.min(LEAST_SPAN, duration), duration);
    this.start = clamp(start, 0, duration - this.span);
    this.redraw();
  }

  zoom(factor, about = this.start + this.span / 2) {
    const span = Math.max(this.span * factor, LEAST_SPAN);
    this.look(about - ((about - this.start) * span) / this.span, span);
  }

  // Brings an event into view, close enough to be seen.
  reveal({ start, end, duration }) {
    const span = clamp(this.span, Math.min(duration * 1.2, 600), Math.max(60, duration * 20));
    const inView = start >= this.start && end <= this.start + this.span;
    if (!inView || span < this.span) this.look(start - Math.max(span - duration, 0) / 2, span);
  }

  follow(time) {
    const left = this.start + this.span;
    if (this.time <= left && time > left) this.look(time, this.span);
    this.time = time;
    this.redraw();
  }

  get width() { return Math.max(this.detail.clientWidth - GUTTER, 1); }
  x(time) { return GUTTER + ((time - this.start) / this.span) * this.width; }
  timeAt(x) { return this.start + ((x - GUTTER) / this.width) * this.span; }

  eventAt({ offsetX: x, offsetY: y }) {
    const row = this.recording.rows[Math.floor((y - SPECTROGRAM - 4) / ROW)] ?? [];
    return row.find((event) => event.shown && this.x(event.start) - 3 <= x && x <= this.x(event.end) + 3);
  }

  listen() {
    const { detail, overview } = this;
    let press = null;
    const centre = ({ offsetX, buttons }) => {
      if (buttons) this.look(((offsetX - GUTTER) / this.width) * this.recording.duration - this.span / 2, this.span);
    };
    overview.onpointerdown = overview.onpointermove = centre;
    detail.onpointerdown = (pointer) => {
      press = { x: pointer.offsetX, start: this.start, dragged: false };
      detail.setPointerCapture(pointer.pointerId);
    };
    detail.onpointermove = (pointer) => {
      const event = this.eventAt(pointer), moved = press ? pointer.offsetX - press.x : 0;
      detail.title = event ? `${event.path}, score ${event.score.toFixed(2)}` : "";
      if (press && (press.dragged ||= Math.abs(moved) > 4)) this.look(press.start - (moved / this.width) * this.span, this.span);
    };
    detail.onpointerup = (pointer) => {
      if (press && !press.dragged && pointer.offsetX >= GUTTER) this.onPick(this.eventAt(pointer), this.timeAt(pointer.offsetX));
      press = null;
    };
    detail.onpointercancel = () => (press = null);
    detail.onwheel = (wheel) => {
      wheel.preventDefault();
      this.look(this.start + (wheel.deltaX / this.width) * this.span, this.span);
      this.zoom(Math.exp(clamp(wheel.deltaY, -200, 200) / 400), this.timeAt(Math.max(wheel.offsetX, GUTTER)));
    };
  }

  redraw() {
    this.due ||= requestAnimationFrame(() => {
      this.due = 0;
      if (this.recording) [this.drawOverview(), this.drawDetail()];
    });
  }

  // Images are decoded on first sight.
  image(element) {
    if (!this.images.has(element)) {
      const onload = () => [this.strips.clear(), this.redraw()];
      this.images.set(element, Object.assign(new Image(), { onload, src: `data:image/jpeg;base64,${element.textContent}` }));
    }
    return this.images.get(element);
  }

  // The images that cover a span, each with its start and its seconds per column.
  sources(start, span) {
    const { element, overviewColumn, tileColumn, tileSpan } = this.recording;
    if (span / this.width >= overviewColumn / 2) return [[element.querySelector(".overview"), 0, overviewColumn]];
    const tiles = [...element.querySelectorAll(".tile")].map((tile, at) => [tile, at * tileSpan, tileColumn]);
    return tiles.filter(([, from]) => from < start + span && from + tileSpan > start);
  }

  // A coloured spectrogram of a span. Each canvas keeps its last, since playing redraws all the time.
  strip(canvas, start, span) {
    const width = Math.ceil(this.width * devicePixelRatio), key = [start, span, width].join();
    if (this.strips.get(canvas)?.key !== key) this.strips.set(canvas, { key, picture: this.paint(start, span, width) });
    return this.strips.get(canvas).picture;
  }

  paint(start, span, width) {
    const pen = Object.assign(scratch(width, LOOK.bands), { imageSmoothingQuality: "high" });
    for (const [element, from, column] of this.sources(start, span)) {
      const image = this.image(element), scale = width / span;
      if (image.complete) pen.drawImage(image, (from - start) * scale, 0, image.width * column * scale, LOOK.bands);
    }
    const greys = pen.getImageData(0, 0, width, LOOK.bands), pixels = new Uint32Array(greys.data.buffer);
    for (let at = 0; at < pixels.length; at++) pixels[at] = this.colours[greys.data[4 * at]];
    pen.putImageData(greys, 0, 0);
    return pen.canvas;
  }

  drawOverview() {
    const pen = penFor(this.overview, OVERVIEW), { duration, events } = this.recording, scale = this.width / duration;
    pen.drawImage(this.strip(this.overview, 0, duration), GUTTER, 0, this.width, OVERVIEW - 8);
    for (const event of events.filter(({ shown }) => shown)) {
      box(pen, event.colour, GUTTER + event.start * scale, OVERVIEW - 6, Math.max(event.duration * scale, 1), 6);
    }
    const left = GUTTER + this.start * scale, width = Math.max(this.span * scale, 3);
    box(pen, "#fff7", GUTTER, 0, left - GUTTER, OVERVIEW - 8);
    box(pen, "#fff7", left + width, 0, this.width, OVERVIEW - 8);
    Object.assign(pen, { strokeStyle: "#1f2937", lineWidth: 2 }).strokeRect(left + 1, 1, width - 2, OVERVIEW - 2);
    write(pen, "#64748b", "right", "overview", GUTTER - 8, OVERVIEW / 2);
  }

  drawDetail() {
    const { rows } = this.recording, bottom = SPECTROGRAM + 4 + rows.length * ROW, pen = penFor(this.detail, bottom + AXIS);
    pen.drawImage(this.strip(this.detail, this.start, this.span), GUTTER, 0, this.width, SPECTROGRAM);
    this.drawAxes(pen, bottom);
    this.drawLanes(pen);
    pen.beginPath();
    pen.rect(GUTTER, 0, this.width, bottom);
    pen.clip();
    rows.forEach((row, at) => this.drawRow(pen, row.filter(({ shown }) => shown), SPECTROGRAM + 4 + at * ROW));
    if (this.time > 0) box(pen, "#38bdf8", this.x(this.time) - 1, 0, 2, bottom);
  }

  drawAxes(pen, bottom) {
    for (const [name, height] of Object.entries(LOOK.ticks)) {
      write(pen, "#64748b", "right", name, GUTTER - 8, SPECTROGRAM * (1 - height));
    }
    const step = STEPS.find((seconds) => (seconds / this.span) * this.width >= 80) ?? this.span;
    for (let tick = Math.ceil(this.start / step); this.x(tick * step) < GUTTER + this.width - 24; tick++) {
      box(pen, "#e2e8f0", this.x(tick * step), SPECTROGRAM, 1, bottom - SPECTROGRAM + 3);
      write(pen, "#64748b", "center", clock(tick * step, step < 1 ? 2 : 0), this.x(tick * step), bottom + 13);
    }
  }

  drawLanes(pen) {
    let top = SPECTROGRAM + 4;
    for (const { branch, colour, rows } of this.recording.lanes) {
      box(pen, `${colour}12`, GUTTER, top + 1, this.width, rows.length * ROW - 2);
      write(pen, colour, "right", branch, GUTTER - 8, top + (rows.length * ROW) / 2, GUTTER - 8);
      top += rows.length * ROW;
    }
  }

  drawRow(pen, events, top) {
    events.forEach((event, at) => {
      if (event.end < this.start || event.start > this.start + this.span) return;
      const left = Math.max(this.x(event.start), GUTTER), right = Math.min(this.x(event.end), GUTTER + this.width);
      const width = Math.max(right - left, 1.5), room = Math.min(this.x(events[at + 1]?.start ?? Infinity), GUTTER + this.width);
      if (event === this.chosen) {
        box(pen, "#ffffff30", left, 0, width, SPECTROGRAM);
        box(pen, "#0f172a", left - 2, top + 1, width + 4, ROW - 2);
      }
      box(pen, event.colour, left, top + 3, width, ROW - 6);
      const needed = room - left > 20 ? pen.measureText(event.label).width + 10 : Infinity;
      if (needed <= width) write(pen, "white", "left", event.label, left + 5, top + ROW / 2 + 1);
      else if (needed <= room - right) write(pen, event.colour, "left", event.label, right + 5, top + ROW / 2 + 1);
    });
  }
}
