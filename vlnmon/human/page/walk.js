// The seat: the frame, the keys and the D-pad. A press is one request, and the next is taken once its frame is up.

const FIELDS = "input, textarea, select, [contenteditable=true], [role=combobox], [role=listbox], [role=dialog]";
const HTML = `
  <p class="instruction"></p>
  <div class="room"><div class="stage">
    <img alt="What the robot sees" draggable="false" hidden>
    <div class="confirm" role="alertdialog" aria-label="Confirm STOP" hidden>
      <b>STOP here?</b><span>This ends the episode.</span>
      <div><button class="yes">Confirm STOP <kbd>Enter</kbd></button><button class="no">Cancel <kbd>Esc</kbd></button></div>
    </div>
  </div></div>
  <div class="pad">
    <span class="steps"></span>
    <button class="stop"></button>
  </div>
  <div class="pad answers"></div>
  <p class="trouble" role="alert"></p>`;

// A browser fetches one only when it has such letters to show.
const SCRIPTS = { Devanagari: "U+0900-097F, U+200C-200D, U+A8E0-A8FF", Telugu: "U+0C00-0C7F, U+0964-0965, U+200C-200D" };

function addFonts(api, query) {
  if ([...document.fonts].some((font) => font.family.includes("vlnmon"))) return;
  for (const [script, unicodeRange] of Object.entries(SCRIPTS)) {
    document.fonts.add(new FontFace(`vlnmon ${script}`, `url("${api}/fonts/${script}${query}")`, { unicodeRange }));
  }
}

class Seat {
  constructor(parent) {
    this.root = Object.assign(document.createElement("section"), { className: "walk", tabIndex: -1, innerHTML: HTML });
    parent.append(this.root);
    Object.assign(this, { view: null, busy: false, asking: false, listeners: new AbortController() });
    const options = { capture: true, signal: this.listeners.signal };
    document.addEventListener("keydown", (event) => this.key(event), options);
    document.addEventListener("pointerup", (event) => event.target.closest?.("[role=option]") && this.chose(), options);
    document.addEventListener("pointerdown", ({ pointerType }) => {
      Object.assign(this, { tabbed: false, chosen: false, input: pointerType === "mouse" ? "mouse" : "touch" });
    }, options);
    document.addEventListener("focusin", (event) => this.chosen && event.target.matches?.("[role=combobox]") && this.focus(), options);
    this.part(".stop").onclick = () => this.askToStop();
    this.part(".yes").onclick = () => this.stop();
    this.part(".no").onclick = () => this.ask(false);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  close() {
    this.listeners.abort();
    this.root.remove();
  }

  // A selector takes the focus back after a choice, however late, and the arrow keys would stay dead.
  chose() {
    this.chosen = true;
    for (const delay of [0, 120]) setTimeout(() => this.chosen && this.focus(), delay);
  }

  // A new walk takes the focus, unless the person has moved it while the frame was on its way.
  async showNewWalk() {
    const before = document.activeElement;
    await this.request("view");
    if ([before, document.body].includes(document.activeElement)) this.focus();
  }

  focus() {
    this.root.focus({ preventScroll: true });
  }

  actionOf(key) {
    return this.data?.actions.find((action) => action.keys.split(" ").includes(key))?.number;
  }
  // The task and the body say which actions there are.
  layOut({ actions, letters }) {
    this.root.querySelectorAll("[value]").forEach((button) => button.remove());
    this.part(".stop").hidden = letters.length > 0;
    for (const letter of letters) {
      const parts = { value: letter, textContent: letter, ariaLabel: `Answer ${letter}`, disabled: this.view?.done };
      this.part(".answers").append(Object.assign(document.createElement("button"), parts, { onclick: () => this.askToStop(letter) }));
    }
    this.root.classList.toggle("crowded", actions.length > 3);
    for (const { number, symbol, label, word, keys } of actions) {
      const title = `${label || word} (${keys.split(" ")[0]})`;
      const parts = { value: number, textContent: symbol || word, ariaLabel: label || word, title, disabled: this.view?.done };
      this.part(".stop").before(Object.assign(document.createElement("button"), parts, { onclick: () => this.step(number) }));
    }
  }

  key(event) {
    const target = event.composedPath()[0];
    const action = this.actionOf(event.key);
    this.input = "keys";
    if (event.key === "Tab") this.chosen = false;
    // Enter presses a button that was reached by keyboard, and not one that a click left with the focus.
    if (event.key === "Tab" || target === this.part(".no")) this.tabbed = true;
    else if (action) this.tabbed = false;
    if (target.closest?.(FIELDS)) {
      if (target.ariaExpanded === "true" && ["Enter", "Escape"].includes(event.key)) this.chose();
      return;
    }
    if (event.altKey || event.ctrlKey || event.metaKey || !this.view || this.view.scored) return;
    if (event.key === "Enter" && this.tabbed && target.matches?.("button, a, summary")) return;
    if (action) this.step(action);
    else if (this.data.letters.includes(event.key.toUpperCase())) this.askToStop(event.key.toUpperCase());
    else if (event.key === "Escape") this.ask(false);
    else if (event.key !== "Enter") return;
    else if (!event.repeat) this.asking ? this.stop() : this.askToStop();
    event.preventDefault();
    event.stopPropagation();
  }

  // The page knows of a moment that this window has not seen: another episode, or a step made elsewhere.
  follow(data, tellPage) {
    const buttons = (own) => JSON.stringify([own?.actions, own?.letters]);
    if (buttons(data) !== buttons(this.data)) this.layOut(data);
    if (!this.data) addFonts(data.api, data.query);
    Object.assign(this, { data, tellPage });
    this.root.style.setProperty("--shape", data.frame[0] / data.frame[1]);
    const [[walk, steps], [shownWalk, shownSteps]] = [data.moment, this.view?.moment ?? ""].map((m) => m.split("."));
    const behind = walk !== shownWalk || Number(steps) > Number(shownSteps) || (data.scored && !this.view.scored);
    if (behind && this.busy) setTimeout(() => this.follow(this.data, this.tellPage), 200);
    else if (behind) walk === shownWalk ? this.request("view") : this.showNewWalk();
  }

  step(action) {
    if (this.view && !this.busy && !this.asking && !this.view.done) this.request("step", { action });
  }

  askToStop(answer) {
    if (!this.view || this.view.scored || (this.data.letters.length && !answer)) return;
    this.answer = answer;
    this.part(".confirm b").textContent = answer ? `Answer ${answer}?` : "STOP here?";
    this.part(".yes").firstChild.textContent = `Confirm ${answer ?? "STOP"} `;
    this.part(".confirm").ariaLabel = `Confirm ${answer ?? "STOP"}`;
    this.view.done ? this.stop() : this.ask(true);
  }

  ask(asking) {
    this.asking = asking;
    this.part(".confirm").hidden = !asking;
    if (asking) this.focus();
  }

  async stop() {
    if (this.busy || this.view.scored) return;
    this.ask(false);
    if (await this.request("stop", { answer: this.answer }, { scored: true })) this.tellPage();
  }

  async request(route, body, more = {}) {
    this.busy = true;
    try {
      const pressed = performance.now();
      const post = body && { method: "POST", body: JSON.stringify({ ...body, seen: this.view.moment, device: this.device() }) };
      const reply = await fetch(`${this.data.api}/${route}${this.data.query}`, post);
      const news = await reply.json();
      this.part(".trouble").textContent = reply.ok ? "" : String(news.detail);
      if (reply.ok) await this.show({ ...(body && this.view), frame: null, ...news, ...more });
      else this.tellPage();
      if (reply.ok && route === "step") requestAnimationFrame(() => (this.delay = Math.round(performance.now() - pressed)));
      return reply.ok;
    } catch {
      this.part(".trouble").textContent = "The dashboard does not answer. Every step is saved: when it is back, reload and press Start Session.";
    } finally {
      this.busy = false;
    }
  }

  device() {
    return { input: this.input ?? "keys", frame_px: this.part("img").clientWidth, delay_ms: this.delay };
  }

  async show(view) {
    const [image, before] = [this.part("img"), this.view];
    if (view.frame) {
      await new Promise((shown) => Object.assign(image, { onload: shown, onerror: shown, src: `data:image/png;base64,${view.frame}` }));
    }
    this.view = view;
    this.part(".steps").textContent = `Step ${view.step_count}${view.end_reason === "budget" ? ": none left" : ""}`;
    const sameWalk = view.moment.split(".")[0] === before?.moment.split(".")[0];
    if (sameWalk && !view.done) return;
    if (!sameWalk) this.ask(false);
    image.hidden = false;
    this.part(".instruction").textContent = view.instruction;
    this.onInstruction?.();
    this.part(".stop").textContent = view.done && !view.scored ? "Finish & Score" : "STOP";
    this.part(".stop").disabled = Boolean(view.scored);
    this.root.querySelectorAll("[value]").forEach((button) => (button.disabled = view.done || Boolean(view.scored)));
  }
}

