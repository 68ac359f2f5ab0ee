// One episode's log. It polls the feed and only ever appends, so scroll and open folds stay put.
// `link` holds it and the player, each of which moves the other.

const LIVE_MS = 500;
const SETTLED_MS = 3000;
const NEAR_END_PX = 24;
// A long log shows its first screens at once, and the rest follows.
const FIRST_LINES = 60;
const MORE_LINES = 1500;
// A browser skips a block that is off screen, and each thing that it may skip costs it time at every frame.
const ENTRIES_A_BLOCK = 30;

function rows(entry) {
  const pairs = entry.rows.map(([key, value]) => element("div", "", words("dt", "", key), words("dd", "", value)));
  return pairs.length ? element("dl", "", ...pairs) : null;
}

class Log {
  constructor(parent, data, link) {
    link.log = this;
    Object.assign(this, { data, link, cursor: ":0:0", identity: null, calls: new Map(), stopped: false });
    this.instruction = element("header");
    this.entries = element("div", "entries");
    this.scroller = Object.assign(element("div", "scroller", this.entries), { tabIndex: 0, ariaLabel: "Log" });
    this.gaps = element("footer");
    this.zoom = element("dialog");
    this.toEnd = words("button", "to-end", "↓ Latest");
    this.root = element("section", "log", this.instruction, this.scroller, this.toEnd, this.gaps, this.zoom);
    parent.append(this.root);

    this.zoom.onclick = () => this.zoom.close();
    this.toEnd.onclick = () => this.stick(true);
    this.scroller.onscroll = () => this.scrolled();
    this.resizes = new ResizeObserver(() => this.stick(this.stuck));
    [this.entries, this.scroller].forEach((node) => this.resizes.observe(node));
    this.stick(data.growing);
    if (data.feed) this.poll();
    else this.take({ identity: "", entries: data.entries, gaps: data.gaps });
  }

  close() {
    this.stopped = true;
    this.resizes.disconnect();
    this.root.remove();
  }

  // While stuck, the view stays at the end as the log grows. Scrolling up frees it.
  stick(stuck) {
    this.stuck = stuck;
    if (stuck) this.scroller.scrollTop = this.scroller.scrollHeight;
    this.top = this.scroller.scrollTop;
    this.toEnd.hidden = stuck || this.atEnd();
  }

  atEnd() {
    return this.scroller.scrollHeight - this.scroller.scrollTop - this.scroller.clientHeight < NEAR_END_PX;
  }

  scrolled() {
    this.stuck = this.atEnd() || (this.stuck && this.scroller.scrollTop >= this.top);
    this.top = this.scroller.scrollTop;
    this.toEnd.hidden = this.stuck;
  }

  async poll() {
    while (!this.stopped) {
      const pause = this.data.growing || this.data.live ? LIVE_MS : SETTLED_MS;
      const first = this.identity === null;
      const more = (!document.hidden || first) && (await this.fetchNews(first ? FIRST_LINES : MORE_LINES));
      await new Promise((wake) => setTimeout((this.wake = wake), more ? 0 : pause));
    }
  }

  async fetchNews(limit) {
    try {
      const asked = this.ahead ?? this.ask(this.cursor, limit);
      this.ahead = null;
      const reply = await asked;
      const news = await reply.json();
      if (!reply.ok) return this.say([String(news.detail)]);
      // The server reads the next part while the browser lays this one out. Nothing competes with the first screen.
      if (news.more && this.identity !== null) (this.ahead = this.ask(news.cursor, limit)).catch(() => {});
      this.take(news);
      this.link.player?.renew(news.walk);
      this.onNews?.(news);
      return news.more;
    } catch {
      this.say(["The dashboard does not answer. Trying again…"]);
    }
  }

  ask(cursor, limit) {
    return fetch(`${this.data.feed}&cursor=${cursor}&limit=${limit}`, { cache: "no-store" });
  }

  say(notes) {
    const text = notes.join(" ");
    if (this.gaps.textContent !== text) this.gaps.textContent = text;
  }

  take({ identity, cursor, entries, gaps }) {
    if (identity !== this.identity) {
      this.instruction.replaceChildren();
      this.entries.replaceChildren();
      Object.assign(this, { calls: new Map(), marked: null, wanted: undefined, searched: "" });
    }
    Object.assign(this, { identity, cursor });
    this.entries.dataset.empty = this.data.growing ? "Waiting for the episode to start…" : "This episode has no log.";
    for (const entry of entries) this.add(entry);
    this.say(gaps);
    if (!entries.length) return;
    if (this.wanted !== undefined) this.goTo(this.wanted);
    else if (!this.marked) this.link.player?.leadTheLog();
    this.search();
  }

  // Show a call, or the first for null. One that has not come yet is shown when it does.
  goTo(id) {
    const call = id === null ? this.calls.values().next().value : this.calls.get(id);
    this.wanted = call ? undefined : id;
    if (call && call.parentElement !== this.marked) this.mark(call, true);
  }

  search() {
    const words = (this.data.search ?? "").trim().toLowerCase();
    if (!words && !this.searched) return;
    const said = [...this.entries.querySelectorAll(".is-thinking, .is-text")];
    const found = said.filter((node) => node.classList.toggle("found", words !== "" && node.lastChild.lastChild.textContent.toLowerCase().includes(words)));
    if (words !== this.searched && found.length && !this.marked) this.reveal(found[0]);
    this.searched = found.length ? words : "";
  }

  mark(call, reveal) {
    this.marked?.classList.remove("marked");
    this.marked = call.parentElement;
    this.marked.classList.add("marked");
    if (reveal) this.reveal(call.parentElement);
  }

  // Twice, since what is off screen has only a guessed height until it has been shown.
  reveal(article) {
    this.stick(false);
    const go = () => (this.scroller.scrollTop += article.getBoundingClientRect().top - this.scroller.getBoundingClientRect().top - 90);
    go();
    clearTimeout(this.again);
    this.again = setTimeout(go, 100);
  }

  add(entry) {
    const heading = [words("b", "", entry.title), words("span", "note", entry.note)];
    const text = words("p", "", entry.text);
    if (entry.style === "instruction" && !this.instruction.firstChild) {
      return this.instruction.append(element("div", "heading", ...heading), text ?? "");
    }
    const frames = entry.frames.length && this.data.frame && element("div", "frames", ...entry.frames.map((name) => this.frame(name)));
    let body;
    if (entry.style === "fold") {
      const summary = element("summary", "heading", ...heading, words("span", "note", entry.text));
      summary.onclick = () => this.stick(false);
      body = element("details", "", summary, rows(entry));
    } else if (entry.style === "reply") {
      const gist = entry.title && element("details", "", words("summary", "note", entry.title), text);
      body = element("div", "reply", frames, element("div", "", gist || text, heading[1]));
      if (this.calls.has(entry.call)) return this.calls.get(entry.call).append(body);
    } else if (entry.style === "call") {
      body = element("div", "", element("div", "heading", ...heading, text));
      this.calls.set(entry.call, body);
      body.onclick = ({ target }) => {
        if (target.closest("summary, .frame")) return;
        this.mark(body, false);
        const ids = [...this.calls.keys()];
        this.link.player?.goAfter(ids.slice(0, ids.indexOf(entry.call) + 1));
      };
    } else {
      body = element("div", "", element("div", "heading", ...heading), text, frames, rows(entry));
    }
    this.blockWithRoom().append(element("article", `is-${entry.style}`, element("time", "", entry.time), body));
  }

  blockWithRoom() {
    const last = this.entries.lastChild;
    return last?.childElementCount < ENTRIES_A_BLOCK ? last : this.entries.appendChild(element("div", "block"));
  }

  frame(name) {
    const src = frameUrl(this.data.frame, name, this.identity);
    const button = element("button", "frame", Object.assign(element("img"), { loading: "lazy", alt: name, src }));
    button.title = `Enlarge ${name}`;
    button.onclick = () => {
      this.zoom.replaceChildren(Object.assign(element("img"), { alt: name, src }), words("p", "", name));
      this.zoom.showModal();
    };
    return button;
  }
}

