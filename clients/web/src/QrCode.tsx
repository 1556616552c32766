import { useEffect, useRef, useState } from "preact/hooks";

const IS_LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

/** Of a link to this page. */
export function QrCode({ link }: { link: string }) {
  const [modules, setModules] = useState<boolean[][]>([]);
  useEffect(() => {
    import("./qr").then(({ encode }) => setModules(encode(link, { border: 3 }).data));
  }, [link]);
  const code = useRef<SVGSVGElement>(null);
  useEffect(() => void code.current?.closest("dialog")?.scrollBy(0, innerHeight), [modules]);
  const path = modules.flatMap((row, y) =>
    row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")),
  );
  const size = modules.length || 1;
  return (
    <>
      <svg
        ref={code}
        class="qr-code"
        viewBox={`0 0 ${size} ${size}`}
        role="img"
        aria-label="The link as a QR code"
      >
        <path d={path.join("")} />
      </svg>
      {IS_LOOPBACK && (
        <small>
          This address works only on this machine. For another device, open the table by an address
          that both can reach.
        </small>
      )}
    </>
  );
}
