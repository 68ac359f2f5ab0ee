// A study as its participant sees it. The server says at which stage they are, and this page only shows that.

const POLL_MS = { queue: 2000, ready: 5000, walking: 5000, unreachable: 3000 };
const SMALLEST_TEXT_PX = 10;

function make(tag, text, more = {}) {
  return Object.assign(document.createElement(tag), { textContent: text ?? "" }, more);
}

class StudyPage {
  constructor(parent, address) {
    Object.assign(this, { address: { ...address }, asked: 0, listeners: new AbortController() });
    this.standing = make("span");
    this.progress = make("progress");
    this.leave = make("button", "Withdraw", { onclick: () => this.askToWithdraw() });
    this.header = make("header", "", { hidden: true });
    this.header.append(this.standing, this.progress, this.leave);
    this.main = make("main");
    this.trouble = make("p", "", { className: "trouble", role: "alert" });
    this.root = make("div", "", { className: "study" });
    this.root.append(this.header, this.trouble, this.main);
    parent.append(this.root);
    const options = { signal: this.listeners.signal };
    addEventListener("resize", () => this.fit(), options);
    document.fonts.addEventListener("loadingdone", () => this.fit(), options);
    document.addEventListener("keydown", ({ key }) => key === "n" && this.main.querySelector(".next")?.click(), options);
    this.ask("status");
  }

  close() {
    this.closed = true;
    clearTimeout(this.timer);
    this.listeners.abort();
    this.seat?.close();
    this.root.remove();
  }

  // Only the answer to the latest question is shown.
  async ask(route) {
    clearTimeout(this.timer);
    const mine = ++this.asked;
    const { api, query } = this.address;
    let study, refusal;
    try {
      const reply = await fetch(`${api}/${route}${query}`, route === "status" ? { cache: "no-store" } : { method: "POST", body: "{}" });
      const answer = await reply.json();
      [study, refusal] = [answer.study, !reply.ok && String(answer.detail)];
    } catch {
      study = { stage: "unreachable" };
    }
    if (mine !== this.asked || this.closed) return;
    if (refusal && route !== "status") {
      await this.ask("status");
      if (!this.study?.message) this.trouble.textContent = refusal;
    } else this.draw(study ?? { stage: "ended", message: refusal });
  }

  draw(study) {
    const waits = (study.stage === "unreachable" ? this.study : study)?.stage === "queue";
    if (POLL_MS[study.stage]) this.timer = setTimeout(() => this.ask(waits ? "go-on" : "status"), POLL_MS[study.stage]);
    this.trouble.textContent = study.stage === "unreachable" ? "The server does not answer. Every step is saved: please wait." : (study.trouble ?? "");
    if (study.stage === "unreachable") return;
    const isNews = JSON.stringify(study) !== JSON.stringify(this.study) || this.main.querySelector("article :disabled");
    this.study = study;
    // The browser may later join as somebody else, and this page must not then act for them.
    if (study.participant) this.address.query = `?${new URLSearchParams({ participant: study.participant })}`;
    this.header.hidden = !study.total;
    this.standing.textContent = study.practising ? "Practice: this route does not count" : `${study.done} of ${study.total} routes done`;
    Object.assign(this.progress, { value: study.done ?? 0, max: study.total || 1 });
    if (study.stage === "walking") this.walk(study.walk);
    else if (isNews) this[study.stage](study);
  }

  walk(layout) {
    if (!this.seat) {
      this.main.replaceChildren();
      this.seat = Object.assign(new Seat(this.main), { onInstruction: () => this.fit() });
    }
    this.seat.follow({ ...this.address, ...layout }, () => this.ask("status"));
  }

  // A long instruction gets smaller letters, so that all of it shows.
  fit() {
    const text = this.seat?.part(".instruction");
    for (let size = 17; text && size >= SMALLEST_TEXT_PX; size--) {
      text.style.fontSize = `${size}px`;
      if (text.scrollHeight <= text.clientHeight) break;
    }
  }

  say(...parts) {
    this.seat?.close();
    this.seat = null;
    const [article, choices] = [make("article"), make("div", "", { className: "choices" })];
    for (const part of parts.filter(Boolean)) (part.tagName === "BUTTON" ? choices : article).append(part);
    article.append(choices);
    this.main.replaceChildren(article);
    this.main.scrollTop = 0;
  }

  button(text, route, className = "primary") {
    const button = make("button", text, { className });
    button.onclick = () => {
      Object.assign(button, { disabled: true, textContent: route === "go-on" ? "Loading the building…" : text });
      this.ask(route);
    };
    return button;
  }

  // The server has made the form's HTML from Markdown, in which any HTML of the owner's stays text.
  consent({ form, recorded }) {
    const decline = make("button", "I do not agree", { onclick: () => this.ended({ message: "Nothing was recorded. You can close this page." }) });
    this.say(make("div", "", { innerHTML: form }), make("p", recorded, { className: "recorded" }), this.button("I agree", "consent"), decline);
  }

  ready({ between, retry, title, rules, footer }) {
    const next = this.button(retry && between ? "Try again" : between ? "Next route" : "Start Session", "go-on", "primary next");
    if (between && !retry) return this.say(make("h2", "Saved"), make("p", "Take a break if you like."), next);
    const list = make("ol");
    list.append(...rules.map((rule) => make("li", rule)));
    this.say(make("h2", retry ? "That did not reach the goal. Please try once more" : title), list, make("p", footer), next);
  }

  queue({ position }) {
    this.say(make("h2", `You are number ${position} in the queue`), make("p", "Please keep this page open. Your turn begins by itself."));
  }

  done({ code, url, scores, total }) {
    const figures = Object.entries(scores ?? {}).map(([name, value]) => make("p", `${name}: ${value}`));
    this.say(
      make("h2", "That was the last one. Thank you!"),
      ...(code ? [make("p", "Your completion code:"), make("p", code, { className: "code" })] : []),
      url && make("button", "Finish and return", { className: "primary", onclick: () => location.assign(url) }),
      ...(scores ? [make("b", `Your ${total} routes, first attempts`), ...figures] : []),
    );
    if (scores) fetch(`${this.address.api}/stop-server${this.address.query}`, { method: "POST" });
  }

  ended({ message }) {
    this.say(make("p", message));
  }

  askToWithdraw() {
    clearTimeout(this.timer);
    this.asked++;
    this.study = null;
    const stay = make("button", "No, go on", { className: "primary", onclick: () => this.ask("status") });
    this.say(make("h2", "Withdraw from the study?"), make("p", "All your walks are deleted. This cannot be undone."), stay, this.button("Yes, withdraw", "withdraw", "yes"));
  }
}

