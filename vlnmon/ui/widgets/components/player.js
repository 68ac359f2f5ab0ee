// The player on a page. Its step goes into the address and into the link to the seat, and no rerun follows.

function withStep(address, step) {
  const url = new URL(address, location.href);
  url.searchParams.set("step", step);
  return url;
}

function start(parent, data) {
  const player = new Player(parent, data.sides, data.episode ? linkOf(data.episode) : {}, data.step);
  const seat = data.take_over && Object.assign(words("a", "", "Take over from here"), { href: data.take_over });
  if (seat) player.larger.after(seat);
  if (seat && data.step !== null) seat.href = withStep(seat.href, data.step);
  player.onStep = (step) => {
    if (seat) seat.href = withStep(seat.href, step);
    if (!data.episode) return;
    if (player.follows) player.pin(step);
    player.follows = false;
    clearTimeout(player.settling); // a browser allows only so many changes of address a second
    player.settling = setTimeout(() => player.closed || history.replaceState(history.state, "", withStep(location.href, step)), 250);
  };
  return player;
}

function movedTo(data, index) {
  const sides = data.sides.map(({ url, frame }) => ({ url: ofEpisode(url, index), frame: ofEpisode(frame, index) }));
  return { ...data, index, sides, episode: ofEpisode(data.episode, index), take_over: ofEpisode(data.take_over, index) };
}

function show(parent, data, setTriggerValue) {
  const shows = data.shows ?? `${data.sides[0].url} ${data.take_over}`;
  if (!parent.player || parent.player.closed || parent.shows !== shows) {
    parent.player?.close();
    Object.assign(parent, { player: start(parent, data), shows });
  }
  Object.assign(parent.player, { follows: data.follows, pin: (step) => setTriggerValue("pin", [data.index, step]) });
}

export default function ({ parentElement: parent, data, setTriggerValue }) {
  show(parent, data, setTriggerValue);
  const end = onStanding(parent, ({ followed }) => parent.player.follows && show(parent, movedTo(data, followed), setTriggerValue));
  return () => {
    end();
    parent.player.close();
  };
}
