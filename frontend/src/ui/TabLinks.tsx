import { Link } from "react-router";
import classes from "./TabLinks.module.css";

interface Props {
  label: string;
  tabs: { to: string; label: string; current: boolean }[];
}

export function TabLinks({ label, tabs }: Props) {
  return (
    <nav className={classes.tabs} aria-label={label}>
      {tabs.map((tab) => (
        <Link
          key={tab.to}
          className={classes.tab}
          to={tab.to}
          aria-current={tab.current ? "page" : undefined}
        >
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
