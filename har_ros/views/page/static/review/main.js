// The review page: joins its parts, draws them when anything changes, and asks for news.

import { get } from "../shared/api.js";
import { byId, sentence, setText, toast } from "../shared/dom.js";
import { Stage } from "../shared/stage.js";
import { Clock } from "./clock.js";
import { bindCommands } from "./commands.js";
import { letDrag } from "./dragging.js";
import { Editor } from "./editor.js";
import { Labels } from "./labels.js";
import { Panels } from "./panels.js";
import { Pictures } from "./pictures.js";
import { Player } from "./player.js";
import { Recording } from "./recording.js";
import { isAbout } from "./spans.js";
import { Teaching } from "./teaching.js";
import { Timeline } from "./timeline.js";
import { Video } from "./video.js";

const BUSY_POLL_MS = 300;
const IDLE_POLL_MS = 1000;

const about = await get("about");
const recording = new Recording(about);
const labels = new Labels(recording);
const player = new Player(recording, redraw);
const editor = new Editor(recording, labels, player);
const parts = { recording, labels, player, editor, clock: new Clock(recording) };
const pictures = new Pictures(recording, redraw);
const timeline = new Timeline(byId("timeline"), parts, redraw);
const panels = new Panels(parts, run);
const teaching = new Teaching(recording, labels, redraw);
const side = new Stage(byId("side").querySelector("canvas"), about.bones, {
  turnDeg: 20,
  riseDeg: 11,
  close: true,
});
const above = new Stage(byId("above").querySelector("canvas"), about.bones, {
  turnDeg: 0,
  riseDeg: 90,
});
const video = about.has_video ? new Video(byId("video")) : null;
const showButtons = bindCommands({ ...parts, askName, openTeaching: () => teaching.open() }, run);

let queue = Promise.resolve();
let isDrawDue = false;
let lostWith = "";

/** Each edit waits for the one before, so that keys pressed quickly act on what they should. */
function run(work) {
  queue = queue
    .then(work)
    .catch((error) => toast(error.message, true))
    .then(() => {
      editor.refresh();
      redraw();
    });
  return queue;
}

function askName() {
  draw();
  byId("label").focus();
  byId("label").select();
}

function redraw() {
  if (isDrawDue) return;
  isDrawDue = true;
  requestAnimationFrame(() => {
    isDrawDue = false;
    player.advance();
    draw();
  });
}

function draw() {
  const picture = pictures.at(player.time, player.isPlaying);
  drawPeople(picture);
  video?.show(player.time);
  timeline.draw();
  panels.show(picture);
  teaching.show();
  showButtons();
  const problems = [lostWith, ...recording.state.problems.map(sentence)].filter(Boolean);
  byId("banner").hidden = !problems.length;
  setText(byId("banner"), problems.join(" "));
  const file = about.side_file.split(/[/\\]/).at(-1);
  byId("saved").className =
    `status ${lostWith ? "bad" : labels.state.has_file ? "good" : "unknown"}`;
  setText(
    byId("saved").firstChild,
    labels.state.has_file ? `Saved in ${file}` : `Labels will be saved in ${file}`,
  );
}

function drawPeople(picture) {
  const { time } = player;
  byId("side").ariaBusy = pictures.isLate;
  const isCrowded = picture?.people.length > 1;
  const chosen = editor.canEdit ? editor.selection.person : null;
  const tag = ({ person }) => {
    const at = (spans) =>
      spans.between(time, time).findLast((it) => isAbout(it, person) && it.status !== "rejected");
    const name = at(labels.saved)?.label ?? at(labels.predictions)?.label.concat("?");
    return [isCrowded && person, name].filter(Boolean).join(" · ");
  };
  const isFaint = ({ person }) => isCrowded && chosen !== null && chosen !== person;
  side.show(picture, { tag, isFaint });
  above.show(picture, { isFaint });
  const isUnread = !recording.state.is_read && time >= recording.state.read;
  const none = isUnread || pictures.isLate ? "Reading…" : "No frames here";
  setText(byId("note"), !picture ? none : picture.people.length ? "" : "Nobody in view");
}

async function poll() {
  try {
    const wasPredicted = recording.state.is_predicted;
    if ((await recording.update()) || wasPredicted !== recording.state.is_predicted)
      labels.compare();
    if (recording.state.revision !== labels.state.revision) {
      const loading = queue.then(() => labels.load());
      queue = loading.catch(() => {});
      await loading;
    }
    lostWith = "";
  } catch (error) {
    lostWith = error.message;
  }
  const {
    is_read: isRead,
    is_predicted: isPredicted,
    has_more: hasMore,
    teaching: lesson,
  } = recording.state;
  if (isRead && player.time > player.end) player.seek(player.end);
  editor.refresh();
  redraw();
  setTimeout(
    poll,
    hasMore ? 0 : isPredicted && (lesson?.is_over ?? true) ? IDLE_POLL_MS : BUSY_POLL_MS,
  );
}

byId("naming").onsubmit = (event) => {
  event.preventDefault();
  const name = byId("label").value;
  byId("timeline").focus({ focusVisible: false });
  run(() => (editor.canEdit ? editor.name(name) : toast("Select or mark a span first.")));
};
byId("label").addEventListener(
  "keydown",
  ({ key }) => key === "Escape" && byId("timeline").focus(),
);
byId("label").maxLength = about.longest_label;
byId("speed").onchange = (event) => (player.speed = Number(event.target.value));
byId("person").onchange = ({ target: { value } }) => run(() => editor.choosePerson(value || null));
letDrag(timeline, { run, askName, redraw });

document.title = `${about.name} · har view`;
setText(byId("name"), about.name);
byId("saved").title = about.side_file;
addEventListener("pagehide", () => sessionStorage.setItem(location.pathname, player.time));
player.seek(Number(sessionStorage.getItem(location.pathname) ?? about.at));
poll();
