//! UmaDB and Tephra through their own clients, and Quipu through tonic, for the load driver.
//! `driver/peers.h` is the interface, and says what each pointer must be. Any failure ends the
//! process.

mod quipu;
mod tephra;
mod umadb;

use std::error::Error;
use std::ffi::{CStr, c_char, c_void};
use std::slice;

use futures_util::future::LocalBoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::runtime::{Builder, Runtime};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Gives the last position that it wrote, or 0 for a read.
type Work = LocalBoxFuture<'static, Outcome<u64>>;

struct NewEvent<'a> {
    kind: &'a str,
    tag: &'a str,
    data: &'a [u8],
}

/// No event with the tag may lie after the position. For Quipu, the stream must have the version.
struct Condition<'a> {
    tag: &'a str,
    after: u64,
    version: u64,
}

trait Peer {
    fn append(&'static self, events: &[NewEvent], condition: Option<Condition>) -> Outcome<Work>;
    fn read(&'static self, tag: Option<&str>, reader: Reader) -> Outcome<Work>;
}

struct Reader {
    operation: *mut c_void,
    receive: extern "C" fn(*mut c_void, u64, *const u8, usize),
}

impl Reader {
    fn take(&self, position: u64, data: &[u8]) {
        (self.receive)(self.operation, position, data.as_ptr(), data.len());
    }
}

#[repr(C)]
struct RawEvent {
    kind: *const c_char,
    tag: *const c_char,
    data: *const u8,
    size: usize,
}

#[repr(C)]
struct StreamEnd {
    position: u64,
    version: u64,
}

#[repr(C)]
struct Finished {
    operation: *mut c_void,
    position: u64,
}

struct Client {
    runtime: Runtime,
    peer: &'static dyn Peer,
    under_way: FuturesUnordered<LocalBoxFuture<'static, Finished>>,
}

impl Client {
    fn open(name: &str, address: &str) -> Outcome<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let peer: Box<dyn Peer> = match name {
            "tonic" => Box::new(runtime.block_on(quipu::connect(address))?),
            "tephra" => Box::new(runtime.block_on(tephra::connect(address))?),
            _ => Box::new(runtime.block_on(umadb::connect(address))?),
        };
        Ok(Self {
            runtime,
            peer: Box::leak(peer),
            under_way: FuturesUnordered::new(),
        })
    }

    fn start(&mut self, operation: *mut c_void, work: Outcome<Work>) {
        let work = or_exit(work);
        self.under_way.push(Box::pin(async move {
            let position = or_exit(work.await);
            Finished {
                operation,
                position,
            }
        }));
    }
}

fn or_exit<T>(outcome: Outcome<T>) -> T {
    outcome.unwrap_or_else(|error| {
        eprintln!("quipu-bench: {error}");
        std::process::exit(1)
    })
}

/// # Safety
/// `pointer` is a C string that lasts for `'a`.
unsafe fn text<'a>(pointer: *const c_char) -> &'a str {
    let bytes = unsafe { CStr::from_ptr(pointer) };
    bytes.to_str().expect("the driver's names are ASCII")
}

#[unsafe(no_mangle)]
unsafe extern "C" fn peer_open(name: *const c_char, address: *const c_char) -> Box<Client> {
    let (name, address) = unsafe { (text(name), text(address)) };
    Box::new(or_exit(Client::open(name, address)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn peer_append(
    client: &mut Client,
    operation: *mut c_void,
    events: *const RawEvent,
    count: usize,
    end: Option<&StreamEnd>,
) {
    let events: Vec<NewEvent> = unsafe {
        slice::from_raw_parts(events, count)
            .iter()
            .map(|raw| NewEvent {
                kind: text(raw.kind),
                tag: text(raw.tag),
                data: slice::from_raw_parts(raw.data, raw.size),
            })
            .collect()
    };
    let tag = events[0].tag;
    let condition = end.map(|end| Condition {
        tag,
        after: end.position,
        version: end.version,
    });
    client.start(operation, client.peer.append(&events, condition));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn peer_read(
    client: &mut Client,
    operation: *mut c_void,
    tag: *const c_char,
    receive: extern "C" fn(*mut c_void, u64, *const u8, usize),
) {
    let tag = (!tag.is_null()).then(|| unsafe { text(tag) });
    let work = client.peer.read(tag, Reader { operation, receive });
    client.start(operation, work);
}

#[unsafe(no_mangle)]
extern "C" fn peer_finish(client: &mut Client) -> Finished {
    let next = client.runtime.block_on(client.under_way.next());
    next.expect("an operation is under way")
}
