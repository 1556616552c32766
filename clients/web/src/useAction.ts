import { useRef, useState } from "preact/hooks";
import { advice } from "./advice";

export interface Action {
  /** Does nothing while earlier work is under way, so a double click counts once. */
  run(work: () => Promise<unknown>): void;
  isBusy: boolean;
  /** What to do about the last failure. Empty if there was none. */
  problem: string;
}

export function useAction(): Action {
  const isRunning = useRef(false);
  const [state, setState] = useState({ isBusy: false, problem: "" });
  async function run(work: () => Promise<unknown>) {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true, problem: "" });
    const problem = await work().then(() => "", advice);
    isRunning.current = false;
    setState({ isBusy: false, problem });
  }
  return { run, ...state };
}
