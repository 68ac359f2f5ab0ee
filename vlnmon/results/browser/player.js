// Moves through one walk, or several side by side: the frame, the marker, the plot and the log go together.
// It has all that it needs from the start, so a move asks the server for nothing but a frame not yet seen.

const STEPS_A_SEC = 8;
const FRAMES_AHEAD = 3;
const PLOT = { width: 1000, height: 100 };

// One walk's frame, map and plot.
class Stage {
  constructor({ title, frame }, pick) {
    Object.assign(this, { frame, pick });
    this.picture = element("img");
    this.caption = element("figcaption");
    this.view = element("figure", "view", this.picture, this.caption);
    this.own = element("figure", "own", element("img"), element("figcaption"));
    this.map = svg("svg", { class: "map", role: "img", "aria-label": "The walk from above" });
    this.plot = svg("svg", { class: "plot", viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, preserveAspectRatio: "none" });
    this.distance = element("span", "distance");
    this.legend = element("div", "legend");
    this.notes = element("div", "notes");
    this.curve = element("div", "curve", this.plot, this.distance);
    const pictures = element("div", "pictures", this.view, this.own, this.map);
    this.root = element("div", "stage", words("b", "", title), pictures, this.legend, this.notes, this.curve);
    this.map.onclick = (click) => pick(this.stepNear(click));
    this.plot.onclick = ({ clientX }) => {
      const { left, width } = this.plot.getBoundingClientRect();
      pick(Math.round(((clientX - left) / width) * this.span));
    };
  }

  // `span` is the last step of the longest walk, so that the plots line up with the slider.
  take(walk, span) {
    Object.assign(this, { walk, span: Math.max(span, 1), floor: null });
    this.view.hidden = !(this.frame && walk.frames.length);
    this.root.classList.toggle("has-strips", walk.frames.some(([, name]) => name.endsWith("_strip.png")));
    this.own.hidden = !(this.frame && walk.shown.length);
    this.map.style.display = walk.size ? "" : "none";
    this.map.setAttribute("viewBox", `0 0 ${walk.size ?? 1} ${walk.size ?? 1}`);
    const keys = Object.entries(walk.legend).map(([name, colour]) => {
      const key = words("span", "", name);
      key.style.setProperty("--key", colour);
      return key;
    });
    if (walk.left_at != null) keys.push(Object.assign(words("button", "", `Go to where it left: step ${walk.left_at}`), { onclick: () => this.pick(walk.left_at) }));
    this.legend.replaceChildren(...keys);
    this.notes.replaceChildren(...walk.notes.map((note) => words("p", "", note)));
    this.drawPlot();
  }

  drawPlot() {
    const known = this.walk.steps.map(({ distance }, step) => [step, distance]).filter(([, distance]) => distance != null);
    this.curve.hidden = !known.length;
    const top = 1.1 * Math.max(this.walk.success_m ?? 1, ...known.map(([, distance]) => distance));
    const y = (distance) => PLOT.height * (1 - distance / top);
    const points = known.map(([step, distance]) => `${(step * PLOT.width) / this.span},${y(distance)}`).join(" ");
    const near = svg("rect", { class: "near", width: PLOT.width, y: y(this.walk.success_m ?? 0), height: PLOT.height });
    this.now = svg("line", { class: "now", y1: 0, y2: PLOT.height });
    this.plot.replaceChildren(near, svg("polyline", { points }), this.now);
  }

  show(wanted) {
    const step = Math.min(wanted, this.walk.steps.length - 1);
    const { floor, marker, distance } = this.walk.steps[step];
    if (floor !== undefined && floor !== this.floor) this.drawFloor(floor);
    if (marker) this.marker.setAttribute("d", marker);
    for (const end of ["x1", "x2"]) this.now.setAttribute(end, (step * PLOT.width) / this.span);
    this.distance.textContent = distance == null ? "" : `${distance.toFixed(1)} m to the goal`;
    if (!this.view.hidden) this.showFrame(step);
    if (!this.own.hidden) this.showOwn(step);
  }

  // The last that the method had shown by then.
  showOwn(step) {
    const [, name, caption] = this.walk.shown.findLast(([at]) => at <= step) ?? [0, null, "Nothing shown yet"];
    const [picture, words] = this.own.children;
    picture.hidden = !name;
    if (name && picture.alt !== name) Object.assign(picture, { src: frameUrl(this.frame, name, this.walk.log), alt: name });
    words.textContent = caption;
  }

  drawFloor(floor) {
    this.floor = floor;
    const paths = this.walk.floors[floor].map(({ name, is_marker, path }) => {
      const drawn = svg("path", path, svg("title", {}, name));
      if (is_marker) (this.marker = drawn).classList.add("marker");
      return drawn;
    });
    this.map.replaceChildren(...paths);
  }

  // The last that the agent had seen by then.
  showFrame(step) {
    const frames = this.walk.frames;
    const place = Math.max(0, frames.findLastIndex(([at]) => at <= step));
    const url = (name) => frameUrl(this.frame, name, this.walk.log);
    const [at, name] = frames[place];
    this.caption.textContent = [at !== step && `Seen at step ${at}`, this.walk.chosen[name]].filter(Boolean).join(" · ");
    if (this.picture.getAttribute("src") === url(name)) return;
    Object.assign(this.picture, { src: url(name), alt: name });
    this.ahead = frames.slice(place + 1, place + 1 + FRAMES_AHEAD).map(([, next]) => Object.assign(new Image(), { src: url(next) }));
  }

  // Of the steps at one place, the first. One on the floor that is shown goes before one on another.
  stepNear({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.map.getScreenCTM().inverse());
    const away = this.walk.steps.map(({ at, floor }) => Math.hypot(at[0] - x, at[1] - y) + (floor === this.floor ? 0 : 8));
    return away.indexOf(Math.min(...away));
  }
}

class Player {
  // Each of `sides` has a `frame` address, and a `walk` or the `url` of one. With no step, it stays at the end.
  constructor(parent, sides, link, step = null) {
    this.join(link);
    Object.assign(this, { sides, step, last: 0 });
    this.stages = sides.map((side) => new Stage(side, (picked) => this.pick(picked)));
    this.button = Object.assign(element("button", "play"), { textContent: "Play", onclick: () => this.play(!this.timer) });
    this.slider = Object.assign(element("input"), { type: "range", min: 0, max: 0, ariaLabel: "Step" });
    this.slider.oninput = () => this.pick(this.slider.valueAsNumber);
    this.count = element("output");
    // The holder outlasts this player, so the screen stays full from one episode to the next.
    const fillScreen = () => (document.fullscreenElement ? document.exitFullscreen() : (parent.host ?? parent).requestFullscreen());
    this.larger = Object.assign(words("button", "", "Full screen"), { onclick: fillScreen });
    const hint = words("span", "hint", "← → step, space plays");
    const controls = element("div", "controls", this.button, this.count, hint, this.larger);
    this.root = element("section", "player", element("div", "stages", ...this.stages.map((stage) => stage.root)), element("div", "bar", this.slider, controls));
    this.root.hidden = true;
    parent.append(this.root);
    this.endKeys = onKeys((event, target) => this.key(event, target));
    if (sides[0].url) this.renew();
    else this.take(sides.map((side) => side.walk));
  }

  join(link) {
    this.link = Object.assign(link, { player: this });
  }

  close() {
    this.closed = true;
    this.play(false);
    this.endKeys();
    this.root.remove();
  }

  // Ask for the walk again, unless it is as of that stamp.
  async renew(stamp) {
    if (this.asking || (this.walks && stamp === this.walks[0].stamp)) return;
    this.asking = true;
    try {
      const reply = await fetch(this.sides[0].url, { cache: "no-store" });
      if (reply.ok && !this.closed) this.take([await reply.json()]);
    } catch {
      // The log says that the dashboard does not answer, and calls this again once it does.
    }
    this.asking = false;
  }

  take(walks) {
    const first = !this.walks;
    this.walks = walks;
    this.slider.max = this.last = Math.max(...walks.map((walk) => walk.steps.length - 1));
    this.stages.forEach((stage, side) => stage.take(walks[side], this.last));
    this.root.hidden = false;
    this.show();
    if (first) this.leadTheLog();
  }

  get shown() {
    return Math.min(this.step ?? this.last, this.last);
  }

  show() {
    for (const stage of this.stages) stage.show(this.shown);
    this.slider.value = this.shown;
    this.count.textContent = `Step ${this.shown} of ${this.last}`;
  }

  leadTheLog() {
    if (this.walks && this.step !== null) this.link.log?.goTo(this.walks[0].steps[this.shown]?.call ?? null);
  }

  goTo(step, withTheLog = true) {
    this.step = Math.max(0, Math.min(step, this.last));
    this.show();
    if (withTheLog) this.leadTheLog();
    this.onStep?.(this.step);
  }

  pick(step) {
    this.play(false);
    this.goTo(step);
  }

  // To where the walk stood when these calls had been made.
  goAfter(calls) {
    const made = new Set(calls);
    this.play(false);
    if (this.walks) this.goTo(Math.max(0, this.walks[0].steps.findLastIndex(({ call }) => made.has(call))), false);
  }

  play(on) {
    clearInterval(this.timer);
    this.button.textContent = on ? "Pause" : "Play";
    this.timer = on && setInterval(() => (this.shown < this.last ? this.goTo(this.shown + 1) : this.play(false)), 1000 / STEPS_A_SEC);
    if (on && this.shown === this.last) this.goTo(0);
  }

  key(event, target) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const plays = event.key === " " && !target.closest?.("button, a, summary");
    if (!this.walks || !(by || plays)) return;
    event.preventDefault();
    if (by) this.pick(this.shown + by * (event.shiftKey ? 10 : 1));
    else this.play(!this.timer);
  }
}

