import { useLayoutEffect, useRef } from "preact/hooks";

/** Ties a component's calls to the screen: once it is gone, nobody could see or stop them. */
export function useWithdrawal() {
  const latest = useRef<AbortController>(undefined);
  const withdraw = () => latest.current?.abort();
  useLayoutEffect(() => withdraw, []);
  return {
    withdraw,
    /** Returns the signal for a new piece of work. */
    begin(): AbortSignal {
      latest.current = new AbortController();
      return latest.current.signal;
    },
  };
}
