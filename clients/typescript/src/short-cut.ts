/**
 * Has `generator` give what `take` has ready, if anything, without being resumed: a `yield` costs
 * half as much as decoding an event. `take` is not asked while an earlier call is unanswered.
 */
export function withShortCut<Item>(
  generator: AsyncGenerator<Item, void>,
  take: () => Item | undefined,
): AsyncGenerator<Item, void> {
  let unanswered = 0;
  function counted<Given extends unknown[], Result>(method: (...given: Given) => Promise<Result>) {
    return async (...given: Given) => {
      unanswered++;
      // Not `.finally()`, which runs some turns before the caller has its answer.
      try {
        return await method(...given);
      } finally {
        unanswered--;
      }
    };
  }

  const resume = counted(generator.next.bind(generator));
  generator.return = counted(generator.return.bind(generator));
  generator.throw = counted(generator.throw.bind(generator));
  generator.next = () => {
    const value = unanswered === 0 ? take() : undefined;
    return value === undefined ? resume() : Promise.resolve({ done: false, value });
  };
  return generator;
}
