// The live page: shows each message from `Room` in room.py.

import { GONE, get } from "../shared/api.js";
import { byId, element, fill, percent, setText } from "../shared/dom.js";
import { Stage } from "../shared/stage.js";
import { showAlerts } from "./alerts.js";
import { Coverage } from "./coverage.js";
import "./history.js";

const SILENCE_MS = 5000;
const PROBLEMS = {
  absent:
    "No nodes are heard, so a fall may raise no alert. Start them with “har run”, or check --namespace.",
  gone: "The nodes have gone away, so a fall may raise no alert. This page carries on when they return.",
  cut: `${GONE} The nodes may still be running.`,
};
const STATUS = {
  awaited: ["unknown", "Looking for the nodes"],
  absent: ["bad", "No nodes"],
  gone: ["bad", "Nodes gone"],
  cut: ["bad", "Not connected"],
};
const NO_FRAMES = ["Floor", "Whole body"].map((what) => ({
  level: "unknown",
  title: `${what} not checked`,
  detail: "No frames arrive.",
}));

const about = await get("about");
const side = new Stage(byId("side").querySelector("canvas"), about.bones, {
  turnDeg: 60,
  riseDeg: 14,
  close: true,
});
const above = new Stage(byId("above").querySelector("canvas"), about.bones, {
  turnDeg: 0,
  riseDeg: 90,
});
const coverage = new Coverage();
let latest = { nodes: "awaited", picture: null, activities: {}, health: [], alerts: [] };

const checkItems = (className) => (checks) =>
  checks.map(({ level, title, detail }) =>
    element(
      "li",
      { className: `check ${level} ${className}` },
      element("h3", {}, title),
      element("p", { className: "quiet" }, detail),
    ),
  );

function statusOf({ nodes, health, picture }) {
  if (nodes !== "running") return STATUS[nodes];
  if (health.some((it) => it.node === "safety" && it.level !== "good"))
    return ["bad", "A fall could go unseen"];
  if (picture?.is_replay) return ["unknown", "Showing a replay or a simulation"];
  const hasFault = health.some((it) => ["bad", "doubtful"].includes(it.level));
  return hasFault ? ["doubtful", "Watching, with a fault"] : ["good", "Watching"];
}

function personItems(people) {
  if (!people?.length)
    return [element("li", { className: "quiet" }, people ? "Nobody." : "Not known.")];
  return people.map(([name, label, ...rest]) =>
    element(
      "li",
      {},
      element("h3", { className: "cut" }, label ?? "No label"),
      element("p", { className: "quiet cut" }, [`Person ${name}`, ...rest].join(" · ")),
    ),
  );
}

function show(state) {
  const { nodes, picture, activities } = (latest = state);
  const [level, status] = statusOf(state);
  byId("status").className = `status push ${level}`;
  setText(byId("status"), status);
  Object.assign(byId("banner"), { hidden: !PROBLEMS[nodes], className: "banner bad" });
  setText(byId("banner"), PROBLEMS[nodes] ?? "");
  document.title = `${showAlerts(state) ?? status} · har view`;

  const sees = picture && !picture.is_blind;
  const doing = ({ person }) => activities[person];
  const words = (it) => (it ? [it.label, it.posture.replace("unknown", "posture unknown")] : []);
  const people = picture?.people.map((it) => [
    it.person,
    ...words(doing(it)),
    ...(doing(it) ? [`${percent(doing(it).confidence)} sure`] : []),
  ]);
  fill(byId("people"), sees ? people : null, personItems);
  fill(byId("checks"), picture?.checks ?? NO_FRAMES, checkItems("card"));
  fill(byId("health"), nodes === "awaited" ? [] : state.health, checkItems(""));
  setText(
    byId("note"),
    !picture ? "No frames arrive" : sees && !people.length ? "Nobody in view" : "",
  );
  coverage.add(picture?.people ?? []);
  side.show(picture, { tag: (person) => words(doing(person)).join(" · ") });
  above.show(picture, {
    marks: coverage.marks(),
    tag: ({ person }) => (picture.people.length > 1 ? person : ""),
  });
}

function connect() {
  const socket = new WebSocket(new URL("stream", location.href.replace("http", "ws")));
  const lose = () =>
    show({ ...latest, nodes: "cut", picture: null, health: [], alerts_are_current: false });
  let watchdog;
  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, SILENCE_MS);
    show(JSON.parse(data));
  };
  socket.onclose = () => {
    lose();
    setTimeout(connect, 2000);
  };
}

setText(byId("name"), about.is_demo ? "Demo" : about.name);
byId("clear").onclick = () => coverage.clear();
show(latest);
connect();
