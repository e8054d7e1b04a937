import { Outlet, useNavigation } from "react-router";
import classes from "./Frame.module.css";
import { useCheckedDownloads } from "./useCheckedDownloads";
import { useLapsedLogin } from "./useLapsedLogin";

/** Shows a bar along the top while the script of the next page is on its way. */
export function Frame() {
  const isLoading = useNavigation().state === "loading";
  useLapsedLogin();
  useCheckedDownloads();
  return (
    <>
      {isLoading && <div className={classes.progress} role="progressbar" aria-label="Loading the page" />}
      <Outlet />
    </>
  );
}
