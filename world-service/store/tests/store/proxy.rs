//! A network between a client and the test's database, which can fail.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use troupe_store::Location;

use crate::harness::{Store, login_and_server, parse};

pub struct Proxy {
    pub address: String,
    shared: Arc<(Mutex<Network>, Condvar)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Open,
    /// Connections are closed.
    Down,
    /// Bytes are held, and nobody is told. To the server, the client is frozen.
    Silent,
}

#[derive(Default)]
struct Network {
    state: State,
    sockets: Vec<TcpStream>,
    accepted: usize,
    /// It falls silent at a request with this text, of which it holds back this many last bytes.
    trap: Option<(&'static str, usize)>,
}

impl Proxy {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { address: listener.local_addr().unwrap().to_string(), shared: Arc::default() };
        let shared = proxy.shared.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut network = shared.0.lock().unwrap();
                if network.state == State::Down {
                    continue;
                }
                network.accepted += 1;
                let server = TcpStream::connect(login_and_server().1).unwrap();
                for (from, to) in [(&client, &server), (&server, &client)] {
                    let (from, to, shared) =
                        (from.try_clone().unwrap(), to.try_clone().unwrap(), shared.clone());
                    thread::spawn(move || carry(from, to, &shared));
                }
                network.sockets.extend([client, server]);
            }
        });
        proxy
    }

    /// Without TLS, so that a trap can read the requests.
    pub fn to(&self, store: &Store) -> Location {
        parse(&format!("{}?sslmode=disable", store.url(&self.address)))
    }

    pub fn set(&self, state: State) {
        let mut network = self.shared.0.lock().unwrap();
        network.state = state;
        if state == State::Down {
            network.sockets.drain(..).for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
        }
        self.shared.1.notify_all();
    }

    pub fn fall_silent_at(&self, text: &'static str, held_bytes: usize) {
        self.shared.0.lock().unwrap().trap = Some((text, held_bytes));
    }

    pub fn is_silent(&self) -> bool {
        self.shared.0.lock().unwrap().state == State::Silent
    }

    pub fn accepted(&self) -> usize {
        self.shared.0.lock().unwrap().accepted
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.set(State::Down);
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, (network, changed): &(Mutex<Network>, Condvar)) {
    let _ = to.set_nodelay(true);
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = from.read(&mut buffer).unwrap_or(0);
        let mut bytes = &buffer[..length];
        let mut network = network.lock().unwrap();
        let sprung = network.trap.take_if(|(text, _)| String::from_utf8_lossy(bytes).contains(*text));
        if let Some((_, held)) = sprung {
            network.state = State::Silent;
            let _ = to.write_all(bytes.split_off(..length - held).unwrap());
        }
        drop(changed.wait_while(network, |network| network.state == State::Silent).unwrap());
        if length == 0 || to.write_all(bytes).is_err() {
            let _ = to.shutdown(Shutdown::Write);
            return;
        }
    }
}
