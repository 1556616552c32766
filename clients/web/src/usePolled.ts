import { useEffect, useState } from "preact/hooks";

/**
 * Asks now, and again `everyMs` after each answer, or as soon as `subject` changes. A failure keeps
 * the last answer.
 */
export function usePolled<T>(
  ask: () => Promise<T>,
  everyMs: number,
  subject?: unknown,
): T | undefined {
  const [answer, setAnswer] = useState<T>();
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    let isWanted = true;
    async function poll() {
      if (!document.hidden)
        await ask().then(
          (found) => isWanted && setAnswer(found),
          () => {},
        );
      if (isWanted) timer = setTimeout(poll, everyMs);
    }
    poll();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [subject]);
  return answer;
}
