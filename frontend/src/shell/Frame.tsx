import { Outlet, useNavigation } from "react-router";
import classes from "./Frame.module.css";

/** Shows a bar along the top while the script of the next page is on its way. */
export function Frame() {
  const isLoading = useNavigation().state === "loading";
  return (
    <>
      {isLoading && <div className={classes.progress} role="progressbar" aria-label="Loading the page" />}
      <Outlet />
    </>
  );
}
