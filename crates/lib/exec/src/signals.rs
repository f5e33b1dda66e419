//! Listens for Ctrl-C, a request to end and a closed terminal.

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

#[derive(PartialEq)]
pub enum Afterwards {
    GoOn,
    /// This process dies of the signal, as if nothing had listened.
    End,
}

/// Calls `handle` with each such signal, on a thread of its own.
pub fn on_interrupt(mut handle: impl FnMut(i32) -> Afterwards + Send + 'static) {
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP]) else {
        return;
    };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            if handle(signal) == Afterwards::End {
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    });
}
