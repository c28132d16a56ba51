// The two tabs. The history is the page of `har history --report`, in a frame.

import { get } from "../shared/api.js";
import { byId, sentence } from "../shared/dom.js";

async function showTab() {
  const tab = location.hash === "#history" ? "history" : "live";
  for (const link of document.querySelectorAll("nav a")) {
    const isShown = link.hash === `#${tab}`;
    link.ariaCurrent = isShown ? "page" : null;
    byId(link.hash.slice(1)).hidden = !isShown;
  }
  if (tab !== "history") return;
  const { problem } = await get("journal").catch((error) => ({ problem: error.message }));
  byId("no-history").textContent = problem && sentence(problem);
  byId("report").hidden = byId("days").closest("p").hidden = Boolean(problem);
  if (!problem) byId("report").src = `history?days=${byId("days").value}`;
}

addEventListener("hashchange", showTab);
byId("days").onchange = showTab;
showTab();
