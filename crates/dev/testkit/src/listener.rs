//! Listens on a free loopback port until it is dropped.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

pub struct Listener {
    pub address: SocketAddr,
    stopped: Arc<AtomicBool>,
}

impl Listener {
    /// Hands `accept` one connection at a time.
    pub fn start(accept: impl FnMut(TcpStream) + Send + 'static) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").expect("a loopback port is free");
        let address = socket.local_addr().expect("the listener has an address");
        let stopped = Arc::new(AtomicBool::new(false));
        let listener = Self { address, stopped: Arc::clone(&stopped) };
        std::thread::spawn(move || {
            socket.incoming().flatten().take_while(|_| !stopped.load(SeqCst)).for_each(accept);
        });
        listener
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.stopped.store(true, SeqCst);
        // Wakes the thread, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}
