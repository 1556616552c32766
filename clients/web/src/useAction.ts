import { useRef, useState } from "preact/hooks";
import { advice } from "./advice";
import { useWithdrawal } from "./useWithdrawal";

/** The signal aborts when the component that began the work leaves the screen. */
type Work = (signal: AbortSignal) => Promise<unknown>;

export interface Action {
  /** Does nothing while earlier work is under way, so a double click counts once. */
  run(work: Work): void;
  isBusy: boolean;
  /** What to do about the last failure. Empty if there was none. */
  problem: string;
}

export function useAction(explain = advice): Action {
  const isRunning = useRef(false);
  const [state, setState] = useState({ isBusy: false, problem: "" });
  const { begin } = useWithdrawal();
  async function run(work: Work) {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true, problem: "" });
    const problem = await work(begin()).then(() => "", explain);
    isRunning.current = false;
    setState({ isBusy: false, problem });
  }
  return { run, ...state };
}
