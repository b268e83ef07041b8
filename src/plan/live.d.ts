// `Live` as the page's script receives it. The Rust files beside this one say what each field means.

interface Live {
  plan: Plan;
  initial: { at: number; words: number[]; repeat: number }[];
  rate: number;
  dt: number | null;
  restart: number;
  fields: Field[];
  step: number;
  checks: { name: string; failed_at: number }[];
  widgets: Widget[];
  faults: string[];
  recorded: { steps: number; fields: string[]; frames: string };
}

interface Plan {
  wgsl: string;
  bindings: { number: number; role: "control" | "status" | "record" | "before" | "state"; type: GPUBufferBindingType }[];
  start: Routine;
  step: Routine;
  show: Routine;
  control: number[];
  steps_word: number;
  state_words: number;
  before_words: number;
  status_words: number;
  status: { steps: number; cut: number; faults: number; sites: number };
  frame_words: number;
}

interface Routine {
  dispatches: { entry: string; workgroups: [number, number] }[];
  repeats: boolean;
}

interface Field {
  at: number;
  stride: number;
  rows: number;
  width: number;
  scalar: "float" | "integer" | "unsigned" | "bool";
  unit: string;
  scale: number;
  frame_at: number | null;
}

interface Widget {
  kind: string;
  text: Record<string, string | undefined>;
  fields: Record<string, number>;
  steps: number | null;
  size: [number, number] | null;
}
