//! Worker processes: this program started again, answering requests on a socket under limits of time and memory.

use rustix::process::{Pid, Resource, Rlimit, Signal, getpid, getrlimit, kill_process_group, setrlimit};
use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::{net::UnixStream, process::CommandExt};
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, sync::mpsc, thread};

const WORKER_ARGUMENT: &str = "--internal-read-worker";
/// How often a busy worker's time and memory are checked.
const CHECK_INTERVAL: Duration = Duration::from_millis(20);
const WORKER_STACK: usize = 32 << 20;

/// Makes allocation fail in the command once it holds `bytes`.
pub fn limit_memory(command: &mut Command, bytes: u64) {
    let limit = Some(bytes.min(getrlimit(Resource::Data).current.unwrap_or(u64::MAX)));
    let set_limit = move || {
        // A system that refuses the limit can still run the command.
        let _ = setrlimit(Resource::Data, Rlimit { current: limit, maximum: limit });
        Ok(())
    };
    // SAFETY: between fork and exec the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(set_limit) };
}

/// Why a worker gave no reply. It must not be asked again.
#[derive(Debug, PartialEq)]
pub enum Stopped {
    Time,
    Memory,
    Died,
}

/// A worker process. Dropping it ends the worker and whatever the worker started.
pub struct Worker {
    child: Child,
    socket: UnixStream,
}

impl Worker {
    pub fn start() -> io::Result<Worker> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(CHECK_INTERVAL))?;
        let child = Command::new(this_program()?)
            .arg0(env::args_os().next().unwrap_or_default())
            .arg(WORKER_ARGUMENT)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Its own group keeps Ctrl-C from it, and lets one signal end its children too.
            .process_group(0)
            .spawn()?;
        Ok(Worker { child, socket })
    }

    /// Sends one request and waits for the reply, as long as the worker keeps within `time` and `memory`.
    pub fn ask(&mut self, header: &[u8], body: &[u8], time: Duration, memory: u64) -> Result<Vec<u8>, Stopped> {
        let sent = write_frame(&self.socket, header).and_then(|()| write_frame(&self.socket, body));
        sent.map_err(|_| Stopped::Died)?;
        let mut watched = Watched { worker: self, started: Instant::now(), time, memory, stopped: Stopped::Died };
        read_frame(&mut watched).map_err(|_| watched.stopped)
    }

    /// Whether an idle worker is still there: if so, its socket has nothing to read and is not at its end.
    pub fn is_alive(&self) -> bool {
        let would_block = || (&self.socket).read(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        self.socket.set_nonblocking(true).is_ok() && would_block() && self.socket.set_nonblocking(false).is_ok()
    }

    /// The memory that the worker has allocated and touched; 0 on a system without `/proc`.
    ///
    /// A limit on address space would not do, as allocators reserve far more than they use.
    pub fn resident_bytes(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap_or_default();
        let field = |name| status.lines().find_map(|line| line.strip_prefix(name));
        let kilobytes = field("RssAnon:").or_else(|| field("VmRSS:"));
        kilobytes.and_then(|value| value.split_whitespace().next()?.parse().ok()).unwrap_or(0u64) << 10
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // The child has not been waited for, so its id cannot have been reused.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}

/// A worker's socket, whose reads fail once the worker is past a limit.
struct Watched<'a> {
    worker: &'a Worker,
    started: Instant,
    time: Duration,
    memory: u64,
    stopped: Stopped,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let error = match (&self.worker.socket).read(buffer) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => error,
                outcome => return outcome,
            };
            if self.started.elapsed() > self.time {
                self.stopped = Stopped::Time;
            } else if self.worker.resident_bytes() > self.memory {
                self.stopped = Stopped::Memory;
            } else {
                continue;
            }
            return Err(error);
        }
    }
}

/// In a worker, answers each request's header and body until the parent is gone, then exits. Elsewhere it returns.
pub fn serve_if_worker(answer: fn(Vec<u8>, Vec<u8>) -> Vec<u8>) {
    if env::args_os().nth(1).is_none_or(|argument| argument != WORKER_ARGUMENT) {
        return;
    }
    // When memory runs out, the kernel should end a worker and not the run.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    let _ = serve(answer);
    let _ = kill_process_group(getpid(), Signal::KILL);
    process::exit(2);
}

/// This thread only listens, so it sees the parent go even while a parser is in an endless loop.
fn serve(answer: fn(Vec<u8>, Vec<u8>) -> Vec<u8>) -> io::Result<()> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let replies = socket.try_clone()?;
    let (requests, received) = mpsc::channel();
    thread::Builder::new()
        .stack_size(WORKER_STACK)
        .spawn(move || received.iter().try_for_each(|(header, body)| write_frame(&replies, &answer(header, body))))?;
    while requests.send((read_frame(&mut socket)?, read_frame(&mut socket)?)).is_ok() {}
    Ok(())
}

/// On Linux this names the running program even after an upgrade has replaced its file.
fn this_program() -> io::Result<PathBuf> {
    let link = Path::new("/proc/self/exe");
    if link.exists() { Ok(link.into()) } else { env::current_exe() }
}

fn write_frame(mut socket: &UnixStream, bytes: &[u8]) -> io::Result<()> {
    socket.write_all(&(bytes.len() as u64).to_le_bytes())?;
    socket.write_all(bytes)
}

fn read_frame(socket: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    socket.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize)?;
    let read = socket.take(length).read_to_end(&mut bytes)?;
    if read as u64 == length { Ok(bytes) } else { Err(ErrorKind::UnexpectedEof.into()) }
}
