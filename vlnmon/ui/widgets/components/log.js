// One episode's log. It polls the feed and only ever appends, so scroll and open folds stay put.
// Every string from the feed goes in through textContent.

const GROWING_MS = 600;
const SETTLED_MS = 3000;
const NEAR_END_PX = 24;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function words(tag, className, text) {
  return text ? Object.assign(element(tag, className), { textContent: text }) : null;
}

function rows(entry) {
  const pairs = entry.rows.map(([key, value]) => element("div", "", words("dt", "", key), words("dd", "", value)));
  return pairs.length ? element("dl", "", ...pairs) : null;
}

class Log {
  constructor(parent, data) {
    Object.assign(this, { data, cursor: ":0:0", identity: null, calls: new Map(), stopped: false });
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
    this.poll();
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
      const growing = this.data.growing;
      if (!document.hidden || this.identity === null) await this.fetchNews();
      await new Promise((wake) => setTimeout((this.wake = wake), growing ? GROWING_MS : SETTLED_MS));
    }
  }

  async fetchNews() {
    let notes;
    try {
      const reply = await fetch(`${this.data.feed}&cursor=${this.cursor}`, { cache: "no-store" });
      const news = await reply.json();
      if (reply.ok) this.take(news);
      notes = reply.ok ? news.gaps : [String(news.detail)];
    } catch {
      notes = ["The dashboard does not answer. Trying again…"];
    }
    const text = notes.join(" ");
    if (this.gaps.textContent !== text) this.gaps.textContent = text;
  }

  take({ identity, cursor, entries }) {
    if (identity !== this.identity) {
      this.instruction.replaceChildren();
      this.entries.replaceChildren();
      this.calls.clear();
    }
    Object.assign(this, { identity, cursor });
    this.entries.dataset.empty = this.data.growing ? "Waiting for the episode to start…" : "This episode has no log.";
    for (const entry of entries) this.add(entry);
    if (entries.length) this.point();
  }

  // Show the call that the map's marker is at, and what the search found.
  point() {
    const { marked, search } = this.data;
    const call = marked === "" ? this.calls.values().next().value : this.calls.get(marked);
    if (call && marked !== this.marked) {
      if (!this.clicked) this.mark(call, true);
      Object.assign(this, { marked, clicked: false });
    }
    const words = search.trim().toLowerCase();
    if (!words && !this.searched) return;
    const said = [...this.entries.querySelectorAll(".is-thinking, .is-text")];
    const found = said.filter((node) => node.classList.toggle("found", words !== "" && node.lastChild.lastChild.textContent.toLowerCase().includes(words)));
    if (words !== this.searched && found.length && !call) this.reveal(found[0]);
    this.searched = words;
  }

  mark(call, reveal) {
    this.entries.querySelector(".marked")?.classList.remove("marked");
    call.parentElement.classList.add("marked");
    if (reveal) this.reveal(call.parentElement);
  }

  // Twice, since what is off screen has only a guessed height until it has been shown.
  reveal(article) {
    this.stick(false);
    const go = () => (this.scroller.scrollTop += article.getBoundingClientRect().top - this.scroller.getBoundingClientRect().top - 90);
    go();
    setTimeout(go, 100);
  }

  add(entry) {
    const heading = [words("b", "", entry.title), words("span", "note", entry.note)];
    const text = words("p", "", entry.text);
    if (entry.style === "instruction" && !this.instruction.firstChild) {
      return this.instruction.append(element("div", "heading", ...heading), text ?? "");
    }
    let body;
    if (entry.style === "fold") {
      const summary = element("summary", "heading", ...heading, words("span", "note", entry.text));
      summary.onclick = () => this.stick(false);
      body = element("details", "", summary, rows(entry));
    } else if (entry.style === "reply") {
      const frames = entry.frames.length && element("div", "frames", ...entry.frames.map((name) => this.frame(name)));
      const gist = entry.title && element("details", "", words("summary", "note", entry.title), text);
      body = element("div", "reply", frames, element("div", "", gist || text, heading[1]));
      if (this.calls.has(entry.call)) return this.calls.get(entry.call).append(body);
    } else if (entry.style === "call") {
      body = element("div", "", element("div", "heading", ...heading, text));
      this.calls.set(entry.call, body);
      body.onclick = ({ target }) => {
        if (target.closest("summary, .frame")) return;
        this.mark(body, false);
        this.clicked = true;
        setTimeout(() => (this.clicked = false), 1500);
        this.report("call", entry.call);
      };
    } else {
      body = element("div", "", element("div", "heading", ...heading), text, rows(entry));
    }
    this.entries.append(element("article", `is-${entry.style}`, element("time", "", entry.time), body));
  }

  frame(name) {
    // A retry reuses the names, so the log's identity is part of the address.
    const src = `${this.data.frame.replace("{name}", encodeURIComponent(name))}&log=${this.identity}`;
    const button = element("button", "frame", Object.assign(element("img"), { loading: "lazy", alt: name, src }));
    button.title = `Enlarge ${name}`;
    button.onclick = () => {
      this.zoom.replaceChildren(Object.assign(element("img"), { alt: name, src }), words("p", "", name));
      this.zoom.showModal();
    };
    return button;
  }
}

// Streamlit calls this again whenever the data changes, and calls the cleanup only when the log leaves the page.
export default function ({ parentElement: parent, data, setTriggerValue }) {
  if (parent.log && !parent.log.stopped && parent.log.data.feed === data.feed) {
    const changed = parent.log.data.growing !== data.growing;
    parent.log.data = data;
    if (changed) parent.log.wake?.();
    parent.log.point();
  } else {
    parent.log?.close();
    parent.log = new Log(parent, data);
  }
  parent.log.report = setTriggerValue;
  return () => parent.log.close();
}
