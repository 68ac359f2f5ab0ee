// A bundle's page of one episode.

const episode = JSON.parse(document.getElementById("episode").textContent);
const link = {};
new Log(document.getElementById("log"), episode, link);
new Player(document.getElementById("player"), [episode], link);
onKeys(({ key }) => ({ j: document.querySelector("[rel=next]"), k: document.querySelector("[rel=prev]") })[key]?.click());
