// The video beside the skeletons. The next picture is asked for when the last has come.

export class Video {
  #wanted = null;
  #asked = null;

  constructor(panel) {
    panel.hidden = false;
    this.image = panel.querySelector("img");
    this.image.onload = this.image.onerror = () => this.show(this.#wanted);
  }

  show(time) {
    this.#wanted = time;
    if (time === this.#asked || !this.image.complete) return;
    this.#asked = time;
    this.image.src = `video?time=${time + 0.002}`;
  }
}
