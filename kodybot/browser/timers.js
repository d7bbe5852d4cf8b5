// Runs before the page's own scripts. Counts the short timers that the page still waits for.
(() => {
  const pending = new Set();
  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = (handler, delay, ...rest) => {
    if (typeof handler !== "function" || delay > 5000) return set(handler, delay, ...rest);
    const id = set(() => {
      pending.delete(id);
      handler.apply(window, rest);
    }, delay);
    pending.add(id);
    return id;
  };
  window.clearTimeout = (id) => {
    pending.delete(id);
    clear(id);
  };
  Object.defineProperty(window, "__pendingTimers", { get: () => pending.size });
})();
