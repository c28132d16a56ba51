// Open alerts, one card for each incident, and the snooze.

import { post } from "../shared/api.js";
import { byId, element, fill, sentence, setText, toast } from "../shared/dom.js";

const LEVELS = { fall: "bad", on_floor: "bad", recovered: "good" };
const HELD_BACK = "“On the floor” and “No movement”";
/** Cards stay in place while alerts come and go, so that a note being typed is not lost. */
const cards = new Map();
let lastName = "";

async function ask(service, fields, done) {
  try {
    for (const each of fields) await post(service, each);
    toast(done);
  } catch (error) {
    toast(error.message, true);
  }
}

function newCard() {
  const input = (name, properties) =>
    element("input", { placeholder: name, ariaLabel: name, ...properties });
  const by = input("Your name", { value: lastName, maxLength: 200 });
  const note = input("Note", { maxLength: 2000 });
  const button = element("button", { className: "primary" }, "Acknowledge");
  const card = { text: element("div"), alerts: [] };
  const onsubmit = (event) => {
    event.preventDefault();
    lastName = by.value;
    const fields = card.alerts.map(({ id }) => ({ id, by: by.value, note: note.value }));
    ask("acknowledge", fields, "Acknowledged.");
  };
  card.item = element(
    "li",
    {},
    card.text,
    element("form", { className: "row", onsubmit }, by, note, button),
  );
  return card;
}

function story(alerts) {
  const [first] = alerts;
  const when = first.replayed
    ? "in a replay"
    : new Date(1000 * first.reported).toLocaleString([], {
        weekday: "short",
        hour: "2-digit",
        minute: "2-digit",
        second: "2-digit",
      });
  // Reminders repeat a kind, and the last has the news.
  const latest = [...new Map(alerts.map((it) => [it.kind, it])).values()];
  return [
    element("h3", {}, latest.map((it) => it.headline).join(" · ")),
    element(
      "span",
      { className: "quiet" },
      first.person === "0" ? when : `Person ${first.person}, ${when}`,
    ),
    element(
      "p",
      {},
      latest
        .filter((it) => it.detail)
        .map((it) => sentence(it.detail))
        .join(" "),
    ),
  ];
}

/** Returns the headline of the latest incident, if there is one. */
export function showAlerts({ alerts, alerts_are_current: areCurrent, snoozed_s: snoozedS }) {
  const incidents = new Map();
  for (const alert of alerts) {
    const key = alert.incident || alert.id;
    incidents.set(key, [...(incidents.get(key) ?? []), alert]);
  }
  for (const [key, card] of cards) {
    if (!incidents.has(key) && cards.delete(key)) card.item.remove();
  }
  for (const [key, own] of incidents) {
    if (!cards.has(key)) byId("alerts").prepend(cards.set(key, newCard()).get(key).item);
    const card = Object.assign(cards.get(key), { alerts: own });
    card.item.className = `banner ${LEVELS[own[0].kind] ?? "doubtful"}`;
    fill(card.text, own, story);
  }

  const isSnoozed = areCurrent && snoozedS > 0;
  const count = incidents.size ? `${incidents.size} open.` : "None open.";
  setText(byId("summary"), areCurrent ? count : "Not known, while the safety node is silent.");
  setText(
    byId("snoozed"),
    isSnoozed
      ? `${HELD_BACK} are snoozed for ${Math.ceil(snoozedS / 60)} more min. Falls still alert.`
      : `A snooze holds back ${HELD_BACK}, but never a fall.`,
  );
  byId("wake").hidden = !isSnoozed;
  return [...incidents.values()].at(-1)?.[0].headline;
}

byId("snooze").onsubmit = (event) => {
  event.preventDefault();
  ask("snooze", [{ duration_s: Number(event.target.duration.value) }], "Snoozed.");
};
byId("wake").onclick = () => ask("snooze", [{ duration_s: 0 }], "The snooze has ended.");
