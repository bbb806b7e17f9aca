"""The tabs. They import the engine, so the window loads them on a worker."""
