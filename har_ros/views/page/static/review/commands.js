// Everything that a key or a button does, in one table, which also makes the list of keys.

import { byId, clamp, element } from "../shared/dom.js";

const SHOWN = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  " ": "Space",
  Escape: "Esc",
  Delete: "Del",
  PageUp: "PgUp",
  PageDown: "PgDn",
};

/** Each command has `keys` and a `run(direction)`. Shift, or a key in `back`, makes that -1. */
function table({ recording, labels, player, editor, askName, openTeaching }) {
  const canEdit = () => editor.canEdit;
  const step = (seconds) => {
    player.pause();
    player.seek(player.time + seconds);
  };
  const cycle = (select, by, wraps) => {
    const [at, count] = [select.selectedIndex + by, select.length];
    select.selectedIndex = wraps ? (at + count) % count : clamp(at, 0, count - 1);
    select.dispatchEvent(new Event("change"));
  };
  const unlabelled = () => recording.movements.flatMap((it) => labels.saved.gapsIn(it));
  return {
    Look: {
      play: {
        keys: [" "],
        does: "Play or pause",
        run: () => (player.isPlaying ? player.pause() : player.play()),
      },
      replay: {
        keys: ["r"],
        does: "Play the selection again",
        when: () => editor.selection,
        run: () => player.playSpan(editor.span),
      },
      step: {
        back: "ArrowLeft",
        keys: ["ArrowRight"],
        does: "A tenth of a second; with Shift, a second",
        repeats: true,
        run: (way, shift) => step(way * (shift ? 1 : 0.1)),
      },
      page: {
        back: "PageUp",
        keys: ["PageDown"],
        does: "A window's width",
        repeats: true,
        run: (way) => step(way * player.window.width),
      },
      ends: {
        back: "Home",
        keys: ["End"],
        does: "The start or the end",
        run: (way) => step(way * (player.end + player.time)),
      },
      speed: {
        back: "<",
        keys: [">"],
        does: "Slower or faster",
        run: (way) => cycle(byId("speed"), way),
      },
      zoomIn: { keys: ["+", "="], does: "Zoom in", repeats: true, run: () => player.zoom(0.5) },
      zoomOut: { keys: ["-"], does: "Zoom out", repeats: true, run: () => player.zoom(2) },
      zoomAll: { keys: ["0"], does: "Show it all", run: () => player.zoom(Infinity) },
    },
    "Jump to the next; with Shift, back": {
      next: {
        back: "ArrowUp",
        keys: ["ArrowDown"],
        does: "Label, proposal or alert",
        repeats: true,
        run: (way) => editor.jump(labels.items.all, way, "item"),
      },
      movement: {
        keys: ["m"],
        does: "Movement without a label, marked and ready for a name",
        run: (way) => editor.jump(unlabelled(), way, "movement"),
      },
      doubt: {
        keys: ["d"],
        does: "Doubt: the model disagrees, or is unsure",
        run: (way) =>
          editor.jump(
            labels.items.all.filter((it) => it.doubt),
            way,
            "doubt",
          ),
      },
      alert: {
        keys: ["f"],
        does: "Fall or other alert",
        run: (way) => editor.jump(labels.alerts.all, way, "alert"),
      },
    },
    Label: {
      accept: {
        keys: ["a", "Enter"],
        does: "Accept, and go to the next proposal",
        when: () => canEdit() && editor.selection.kind !== "label",
        run: () => (editor.hasName ? editor.name(editor.selection.label) : askName()),
      },
      remove: {
        keys: ["x", "Delete", "Backspace"],
        does: "Reject a proposal, or delete a label",
        when: () => canEdit() && editor.selection.kind !== "alert",
        run: () => editor.remove(),
      },
      name: { keys: ["n", "F2"], does: "Type a name, then Enter", isAtOnce: true, run: askName },
      digit: {
        keys: [..."123456789"],
        shown: ["1", "9"],
        does: "Give one of the names in use",
        when: canEdit,
        run: (way, shift, key) => labels.names[key - 1] && editor.name(labels.names[key - 1]),
      },
      start: { keys: ["i", "["], does: "Start here", run: () => editor.startHere() },
      end: { keys: ["o", "]"], does: "End here", when: canEdit, run: () => editor.endHere() },
      nudge: {
        back: ",",
        keys: ["."],
        does: "Move it a tenth of a second",
        when: canEdit,
        run: (way) => editor.nudge(way / 10),
      },
      person: {
        keys: ["p"],
        does: "Choose whose label it is",
        when: () => !byId("who").hidden,
        run: (way) => cycle(byId("person"), way, true),
      },
      deselect: { keys: ["Escape"], does: "Select nothing", run: () => editor.select(null) },
      acceptShown: {
        keys: [],
        when: () => editor.shownProposals().length,
        run: () => editor.acceptShown(),
      },
    },
    Other: {
      undo: {
        keys: ["Ctrl+z"],
        does: "Undo",
        when: () => labels.state.can_undo,
        run: () => editor.step("undo"),
      },
      redo: {
        keys: ["Ctrl+y"],
        does: "Redo",
        when: () => labels.state.can_redo,
        run: () => editor.step("redo"),
      },
      teach: { keys: ["t"], does: "Teach the model", run: openTeaching },
      help: { keys: ["?"], does: "This list", run: () => byId("help").showModal() },
    },
  };
}

const isPossible = (command) => !command.when || command.when();
const keyCap = (key) =>
  element(
    "kbd",
    { ariaHidden: "true" },
    SHOWN[key] ?? key.replace(/\b[a-z]$/, (it) => it.toUpperCase()),
  );

function keyOf({ key, ctrlKey, metaKey, shiftKey }) {
  const plain = key.length === 1 ? key.toLowerCase() : key;
  return ctrlKey || metaKey ? `Ctrl+${shiftKey && plain === "z" ? "y" : plain}` : plain;
}

/** Returns the function that enables and disables the buttons. */
export function bindCommands(parts, run) {
  const groups = table(parts);
  const commands = Object.assign({}, ...Object.values(groups));
  // The letters of a name must not be taken for commands while an edit is being saved.
  const give = (command, ...rest) =>
    command.isAtOnce ? command.run() : run(() => isPossible(command) && command.run(...rest));

  addEventListener("keydown", (event) => {
    const key = keyOf(event);
    const isOwn =
      event.target.closest("input, dialog") ||
      (event.target.closest("select") && !/^[a-z]$/.test(key)) ||
      (event.target.closest("button") && [" ", "Enter"].includes(key));
    const command = Object.values(commands).find((it) => it.keys.includes(key) || it.back === key);
    if (isOwn || event.altKey || !command) return;
    event.preventDefault();
    const isBack = command.back ? key === command.back : event.shiftKey;
    if (!event.repeat || command.repeats) give(command, isBack ? -1 : 1, event.shiftKey, key);
  });
  // A button that kept the focus after a click would take Space and Enter from the page.
  addEventListener(
    "mousedown",
    (event) => event.target.closest("main button, header button") && event.preventDefault(),
  );

  const buttons = [...document.querySelectorAll("[data-command]")];
  for (const button of buttons) {
    const command = commands[button.dataset.command];
    const [key] = command.keys;
    button.onclick = (event) => give(command, event.shiftKey ? -1 : 1);
    button.title = command.does ?? "";
    if (key && !key.startsWith("Ctrl") && !("plain" in button.dataset)) button.append(keyCap(key));
  }
  for (const [heading, group] of Object.entries(groups)) {
    const rows = Object.values(group)
      .filter((it) => it.does)
      .flatMap((it) => {
        const caps = (it.shown ?? [it.back, it.keys[0]]).filter(Boolean).map(keyCap);
        for (const cap of caps) cap.ariaHidden = null;
        return [element("dt", {}, caps[0], it.shown && "… ", caps[1]), element("dd", {}, it.does)];
      });
    byId("keys").append(
      element("section", {}, element("h2", {}, heading), element("dl", {}, ...rows)),
    );
  }
  return () => {
    for (const button of buttons) button.disabled = !isPossible(commands[button.dataset.command]);
  };
}
