// A live refresh leaves each phase open or closed as the reader set it.
htmx.config.morphIgnore.push("open");
