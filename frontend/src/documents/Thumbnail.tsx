import { useIntersection } from "@mantine/hooks";
import { FileImage, FileText, FileWarning } from "lucide-react";
import { useEffect, useState } from "react";
import { useAddresses } from "./addresses";
import { type FileValue, isDrawn, keyOf } from "./file";
import classes from "./Thumbnail.module.css";

// A browser opens six connections to a server, and the rest of the page needs some of them.
const AT_ONCE = 2;
const loading = new Set<() => void>();
const waiting = new Set<() => void>();

function startNext() {
  for (const start of waiting) {
    if (loading.size >= AT_ONCE) return;
    waiting.delete(start);
    loading.add(start);
    start();
  }
}

function useTurn(isWanted: boolean): boolean {
  const [hasTurn, setHasTurn] = useState(false);
  useEffect(() => {
    if (!isWanted) return;
    const start = () => setHasTurn(true);
    waiting.add(start);
    startNext();
    return () => {
      setHasTurn(false);
      waiting.delete(start);
      loading.delete(start);
      startNext();
    };
  }, [isWanted]);
  return hasTurn;
}

interface Props {
  file: FileValue;
  /** Of the square that it fills, in pixels, up to 100. */
  size?: number;
}

function FirstPage({ file, size = 40 }: Props) {
  const { ref, entry } = useIntersection();
  const [outcome, setOutcome] = useState<"loaded" | "failed">();
  const hasTurn = useTurn(isDrawn(file) && !outcome && Boolean(entry?.isIntersecting));
  const { picture } = useAddresses(file);
  const Icon = outcome === "failed" ? FileWarning : isDrawn(file) ? FileImage : FileText;
  return (
    <span ref={ref} className={classes.thumbnail} style={{ width: size, height: size }}>
      {outcome !== "loaded" && <Icon size={Math.max(14, size / 2)} strokeWidth={1.5} aria-hidden />}
      {(outcome ? outcome === "loaded" : hasTurn) && (
        <img
          src={picture(1, "thumbnail")}
          alt=""
          hidden={!outcome}
          onLoad={() => setOutcome("loaded")}
          onError={() => setOutcome("failed")}
        />
      )}
    </span>
  );
}

/** A file's first page, fetched once it is in sight, or else an icon. It is decoration: put the name beside it. */
export function Thumbnail(props: Props) {
  return <FirstPage key={keyOf(props.file)} {...props} />;
}
