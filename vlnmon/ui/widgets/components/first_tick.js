// Reruns the page once, just after the browser has drawn it.

const AFTER_MS = 150;

export default function ({ setTriggerValue }) {
  const timer = setTimeout(() => setTriggerValue("tick", true), AFTER_MS);
  return () => clearTimeout(timer);
}
