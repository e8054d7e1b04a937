import { type UseMutationOptions, type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useRef } from "react";

/**
 * A mutation that ignores a call while the last one is under way. `isPending` disables a button only on a later
 * render, which the second click of a double click can beat.
 */
export function useAction<Data, Variables = void>(
  options: UseMutationOptions<Data, Error, Variables>,
): UseMutationResult<Data, Error, Variables> {
  const mutation = useMutation(options);
  const isBusy = useRef(false);
  const mutate: typeof mutation.mutate = (...given) => {
    if (isBusy.current) return;
    isBusy.current = true;
    const done = () => {
      isBusy.current = false;
    };
    // A failure is in the mutation's state, and has gone to its callbacks.
    mutation.mutateAsync(...given).then(done, done);
  };
  return { ...mutation, mutate };
}
