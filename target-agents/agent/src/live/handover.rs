//! Takes a socket from another process. It stays in the network namespace that it was made in.

use std::ffi::c_int;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::{io, mem};

pub struct Handover(UnixDatagram);

impl Handover {
    /// `name` is in the abstract namespace of unix(7).
    pub fn listen(name: &str) -> io::Result<Self> {
        let socket = UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(name)?)?;
        socket.set_nonblocking(true)?;
        Ok(Self(socket))
    }

    /// Reads one datagram, which must bring one descriptor as SCM_RIGHTS.
    pub fn take(&self) -> io::Result<OwnedFd> {
        let (mut byte, mut control) = (0_u8, [0_u64; 4]);
        let mut data = libc::iovec {
            iov_base: (&raw mut byte).cast(),
            iov_len: 1,
        };
        // SAFETY: zero is a valid `msghdr`, and the buffers that it is given outlive it. The
        // kernel fills `control`, which is aligned for a header. A header of this level and type
        // is followed by a new descriptor, which nothing else owns.
        unsafe {
            let mut message: libc::msghdr = mem::zeroed();
            message.msg_iov = &raw mut data;
            message.msg_iovlen = 1;
            message.msg_control = control.as_mut_ptr().cast();
            message.msg_controllen = libc::CMSG_LEN(size_of::<c_int>() as _) as _;
            if libc::recvmsg(self.0.as_raw_fd(), &mut message, 0) < 0 {
                return Err(io::Error::last_os_error());
            }
            let header = libc::CMSG_FIRSTHDR(&message);
            match header.as_ref().map(|it| (it.cmsg_level, it.cmsg_type)) {
                Some((libc::SOL_SOCKET, libc::SCM_RIGHTS)) => {
                    let descriptor = libc::CMSG_DATA(header).cast::<c_int>().read_unaligned();
                    Ok(OwnedFd::from_raw_fd(descriptor))
                }
                _ => Err(io::Error::other("the handover brought no socket")),
            }
        }
    }
}

impl AsFd for Handover {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
