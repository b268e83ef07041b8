// The types that the scripts in `assets/live` share.

type Pen = CanvasRenderingContext2D;

/** The site's colours and font, in a form that a canvas takes. */
interface Theme {
  text: string;
  muted: string;
  border: string;
  series: string[];
  font: string;
}

/** What a widget may ask of the stage. */
interface Host {
  fields: Field[];
  /** Null while loading, and where the recorded run is shown. */
  run: Run | null;
  keys: { key: string; press: (repeated: boolean) => void }[];
  /** Call it after any change. */
  wake: () => void;
}

/** Draws one mark of a scene. `nearest` is the depth of each pixel of the frame's triangles so far. */
type Painter = (pen: Pen, readings: Readings, view: { camera: Camera; solid: boolean; nearest?: Float32Array }) => void;

/** Something on the stage. */
interface View {
  group: "bands" | "scenes" | "charts" | "controls" | "values";
  element: HTMLElement;
  draw: (readings: Readings, theme: Theme) => void;
}

/** What sets one kind of control apart. */
interface Behaviour {
  /** The input's value in SI. */
  read: () => number;
  show: (value: number, readings: Readings) => void;
  /** What each of the widget's keys does to the value. */
  moves: ((value: number) => number)[];
  readout?: Node;
}

/** A chart line's points in SI, read in place. */
interface Line {
  count: number;
  x: (n: number) => number;
  y: (n: number) => number;
}
