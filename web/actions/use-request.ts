import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

/** Marks a refusal that came after the user had left its form. The frame shows those. */
export class Unseen extends Error {}

export interface Request<Input, Answer> {
  /** Does nothing while an earlier one is under way, as after the first half of a double click. */
  send(input: Input, onSuccess?: (answer: Answer) => void): void;
  isPending: boolean;
  answer: Answer | undefined;
  error: Error | null;
  reset(): void;
}

export function useRequest<Input, Answer>(
  title: string,
  perform: (input: Input) => Promise<Answer>,
): Request<Input, Answer> {
  const isBusy = useRef(false);
  const isShown = useRef(true);
  useEffect(() => {
    isShown.current = true;
    return () => {
      isShown.current = false;
    };
  }, []);
  const { mutate, isPending, data, error, reset } = useMutation({
    mutationFn: (input: Input) =>
      perform(input)
        .catch((refusal: Error) => {
          throw isShown.current ? refusal : new Unseen(`${title}: ${refusal.message}`);
        })
        .finally(() => (isBusy.current = false)),
  });
  function send(input: Input, onSuccess?: (answer: Answer) => void): void {
    if (isBusy.current) return;
    isBusy.current = true;
    mutate(input, { onSuccess });
  }
  return { send, isPending, answer: data, error, reset };
}
