// A trial's source and results under one lens. They come as one picture or video, each under the last.
import { $, get, key } from "../studio.js";
import { attachGestures, Lens } from "../viewer/lens.js";

const GAP = 4;
const CAPTION = 26;
const FLICKER_MS = 550;
const PAN_PX = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] };

/** Gives the loaded picture or video, or else a string that says what is wrong. */
export function load(trial) {
  const sheet = trial.rate ? document.createElement("video") : new Image();
  const url = `/media/trials/${trial.token}`;
  const unknown = "This browser cannot show it. Skip it, or try another browser.";
  return new Promise((resolve) => {
    sheet.addEventListener(trial.rate ? "loadeddata" : "load", () => resolve(sheet));
    sheet.addEventListener("error", () =>
      get(url)
        .then(
          () => unknown,
          (error) => error.message,
        )
        .then(resolve),
    );
    if (trial.rate) Object.assign(sheet, { muted: true, loop: true, playsInline: true, preload: "auto" });
    sheet.src = url;
  });
}

/** The centres of the source and the results, in a grid of so many columns and rows. */
function grids(results, withSource) {
  const inRow = (row) => [...Array(results).keys()].map((column) => [column, row]);
  if (!withSource) return [{ columns: results, rows: 1, cells: inRow(0) }];
  const below = { columns: results, rows: 2, cells: [[(results - 1) / 2, 0], ...inRow(1)] };
  // Between two results, the source is as near to one as to the other.
  const beside =
    results === 2
      ? [
          [1, 0],
          [0, 0],
          [2, 0],
        ]
      : [
          [0, 0],
          [1, 0],
        ];
  return [{ columns: results + 1, rows: 1, cells: beside }, below];
}

export class Panes {
  #lens = new Lens();
  #stage = $("#stage");
  #canvas = $("canvas", this.#stage);
  #sheet = null;
  #rate = null;
  #withSource = true;
  #flicker = { timer: null, showsSource: false };

  /** `names` are those of the results. */
  constructor(names) {
    this.names = ["Source", ...names];
    attachGestures(this.#stage, this.#lens, {
      change: () => this.#draw(),
      grab: () => null,
      click: () => {},
    });
    new ResizeObserver(() => this.#draw()).observe(this.#stage);
    this.#bind();
  }

  /** What `load` gave, or null while that is awaited. */
  show(sheet, rate = null) {
    const problem = $(".notice", this.#stage);
    this.#sheet?.pause?.();
    [this.#sheet, this.#rate] = typeof sheet === "string" ? [null, null] : [sheet, rate];
    problem.hidden = typeof sheet !== "string";
    problem.textContent = problem.hidden ? "" : sheet;
    this.#stage.setAttribute("aria-busy", sheet === null);
    this.#lens.zoom = 1;
    if (sheet !== null) $("#player").hidden = !this.#rate;
    if (this.#rate) this.#play(sheet);
    this.#draw();
  }

  #play(video) {
    const follow = () => {
      if (video !== this.#sheet) return;
      this.#draw();
      if (!video.paused) requestAnimationFrame(follow);
    };
    Object.assign(video, { onplay: follow, onpause: follow, onseeked: follow });
    $("#frame").max = Math.round(video.duration * this.#rate) - 1;
    video.play().catch(() => {}); // where the browser forbids that, the button starts it
  }

  #seek(frame) {
    if (!this.#rate) return;
    this.#sheet.pause();
    this.#sheet.currentTime = (Math.max(0, Math.min($("#frame").max, frame)) + 0.5) / this.#rate;
  }

  get #frame() {
    return Math.min($("#frame").max, Math.floor(this.#sheet?.currentTime * this.#rate));
  }

  /** In the grid that shows them largest. Zoomed, they take all the room that there is. */
  #arrange(width, height) {
    const [w, h] = this.#lens.size;
    const room = (it) => [(width + GAP) / it.columns - GAP, height / it.rows - CAPTION];
    const scale = (it) => Math.min(room(it)[0] / w, room(it)[1] / h);
    const grid = grids(this.names.length - 1, this.#withSource).reduce((a, b) =>
      scale(b) > scale(a) ? b : a,
    );
    const [across, down] = room(grid);
    this.#lens.panes = grid.cells
      .map(([column, row], index) => ({
        x: column * (across + GAP),
        y: row * (down + CAPTION) + CAPTION,
        width: across,
        height: down,
        part: index + !this.#withSource,
      }))
      .sort((a, b) => a.y - b.y || a.x - b.x);
    this.#lens.pan(0, 0);
  }

  #draw() {
    const [{ clientWidth: width, clientHeight: height }, sheet] = [this.#stage, this.#sheet];
    if (sheet?.seeking) return; // it has no frame yet, so the last one stays
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    if (!sheet || !width) return;
    const [w, h] = [sheet.videoWidth ?? sheet.width, (sheet.videoHeight ?? sheet.height) / this.names.length];
    this.#lens.size = [w, h];
    this.#arrange(width, height);
    const pen = this.#canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {
      imageSmoothingQuality: "high",
      font: "600 13px system-ui, sans-serif",
      textAlign: "center",
    });
    for (const pane of this.#lens.panes) {
      const [part, frame] = [this.#flicker.showsSource ? 0 : pane.part, this.#lens.frame(pane)];
      pen.fillStyle = part ? "#fff" : "#9ca6b6";
      pen.fillText(this.names[part], pane.x + pane.width / 2, Math.max(pane.y, frame.y) - 8);
      pen.save();
      pen.beginPath();
      pen.rect(pane.x, pane.y, pane.width, pane.height);
      pen.clip();
      pen.drawImage(sheet, 0, part * h, w, h, frame.x, frame.y, frame.width, frame.height);
      pen.restore();
    }
    this.#stage.classList.toggle("zoomed", this.#lens.zoom > 1);
    $("#zoom").setAttribute("aria-pressed", this.#lens.zoom > 1);
    if (!this.#rate) return;
    $("#frame").value = this.#frame;
    $("#clock").textContent = `Frame ${this.#frame + 1} of ${Number($("#frame").max) + 1}`;
    $("#play").textContent = sheet.paused ? "Play" : "Pause";
  }

  #toggleFlicker() {
    clearInterval(this.#flicker.timer);
    const turn = () => {
      this.#flicker.showsSource = !this.#flicker.showsSource;
      this.#draw();
    };
    const isOn = !this.#flicker.timer;
    this.#flicker = { timer: isOn ? setInterval(turn, FLICKER_MS) : null, showsSource: isOn };
    $("#flicker").setAttribute("aria-pressed", isOn);
  }

  #bind() {
    const drawn = (action) => (event) => {
      action(event);
      this.#draw();
    };
    const control = (id, name, description, action) => {
      $(id).addEventListener("click", drawn(action));
      key(name, description, drawn(action));
    };
    const repeats = { repeats: true };
    control("#flicker", "f", "Flicker against the source", () => this.#toggleFlicker());
    control("#source", "o", "Hide the source, for more room", () => {
      this.#withSource = !this.#withSource;
      $("#source").setAttribute("aria-pressed", this.#withSource);
    });
    control("#zoom", "z", "The whole picture, or its real pixels", () => this.#lens.toggle());
    const zoom = (event) => this.#lens.zoomTo(this.#lens.zoom * (event.key === "-" ? 1 / 1.5 : 1.5));
    key(["+", "=", "-"], "Zoom in or out", drawn(zoom), repeats);
    const arrows = Object.keys(PAN_PX).map((it) => `Shift+${it}`);
    key(
      arrows,
      "Move zoomed pictures",
      drawn((event) => this.#lens.pan(...PAN_PX[event.key])),
      repeats,
    );
    const toggle = () => this.#rate && (this.#sheet.paused ? this.#play(this.#sheet) : this.#sheet.pause());
    control("#play", " ", "Play or pause clips", toggle);
    const step = (event) => this.#seek(this.#frame + (event.key === "," ? -1 : 1));
    key([",", "."], "Step by a frame", step, repeats);
    $("#frame").addEventListener("input", (event) => this.#seek(event.target.valueAsNumber));
  }
}
