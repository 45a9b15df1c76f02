//! The messages on the partition's ports, and the datagrams that carry a sealed one.

use aerorig_applications::fragments::{Reassembly, split};
use aerorig_ports::notice::Notice;
use aerorig_ports::{Reply, Request};

/// Whatever parses has exactly one encoding.
pub fn ports(data: &[u8]) {
    if let Ok(request) = Request::parse(data) {
        assert_eq!(request.encode().as_deref(), Ok(data));
    }
    if let Ok(reply) = Reply::parse(data) {
        assert_eq!(reply.encode(), data);
    }
    if let Ok(notice) = Notice::parse(data) {
        let (header, rest) = notice.encode();
        assert_eq!([&header, rest].concat(), data);
    }
    fragments(data);
}

/// Any datagrams of other messages leave the next message whole.
fn fragments(data: &[u8]) {
    const OWN: u16 = u16::MAX;
    let mut reassembly = Reassembly::default();
    let strays = data.split(|&byte| byte == b'\n');
    for stray in strays.filter(|each| !each.starts_with(&OWN.to_be_bytes())) {
        let length = reassembly.take(stray).map_or(0, |message| message.len());
        assert!(length <= data.len());
    }
    if let Some(Ok(datagrams)) = data.first().map(|&mtu| split(OWN, data, mtu.into())) {
        let whole = datagrams
            .iter()
            .rev()
            .filter_map(|each| reassembly.take(each));
        assert_eq!(whole.collect::<Vec<_>>(), [data]);
    }
}
