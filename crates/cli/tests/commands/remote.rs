//! A COG on a web server, which each test starts on the loopback address.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use gdal::raster::RasterCreationOptions;
use gdal::{Dataset, DriverManager};

use crate::sandbox::{HILLS, Sandbox, TestDem};

/// 1 % of the DEM.
const BOX: &str = "--tolerance 50 --bbox 509000 6989000 511000 6991000";

struct Server {
    cog: Vec<u8>,
    sent: AtomicUsize,
}

impl Server {
    /// `/dropped.tif` breaks off every answer past the header halfway.
    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).map(|line| line.to_lowercase()).collect();
        let request: Vec<_> = head.iter().take(1).flat_map(|line| line.split([' ', '?'])).collect();
        let [method, path @ ("/cog.tif" | "/dropped.tif"), ..] = request[..] else {
            return stream.write_all(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
        };
        let size = self.cog.len();
        let range = head.iter().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
        let (start, end) = range
            .map_or((0, size), |(start, last)| (start.parse().unwrap(), size.min(last.parse::<usize>().unwrap() + 1)));
        let status = range
            .map_or("200 OK".into(), |_| format!("206 Partial\r\nContent-Range: bytes {start}-{}/{size}", end - 1));
        let length = end - start;
        write!(
            stream,
            "HTTP/1.1 {status}\r\nAccept-Ranges: bytes\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
        )?;
        if method == "get" {
            let length = if path == "/dropped.tif" && start > 0 { length / 2 } else { length };
            self.sent.fetch_add(length, SeqCst);
            stream.write_all(&self.cog[start..][..length])?;
        }
        Ok(())
    }
}

#[test]
fn a_box_of_a_cog_is_fetched_by_ranges_and_a_failure_is_an_error() {
    let sandbox = Sandbox::new(TestDem { rows: 2000, cols: 2000, ..HILLS });
    let options = RasterCreationOptions::from_iter(["BLOCKSIZE=128", "COMPRESS=NONE", "OVERVIEWS=NONE"]);
    let driver = DriverManager::get_driver_by_name("COG").unwrap();
    Dataset::open(sandbox.path("dem.tif")).unwrap().create_copy(&driver, sandbox.path("cog.tif"), &options).unwrap();
    let server = Arc::new(Server { cog: sandbox.read("cog.tif"), sent: AtomicUsize::new(0) });
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (site, serving) = (format!("http://{}", listener.local_addr().unwrap()), server.clone());
    thread::spawn(move || listener.incoming().flatten().for_each(|stream| drop(serving.answer(stream))));

    assert_eq!(sandbox.run(&format!("mesh --dem {site}/cog.tif?key=a.b {BOX}"), 0).0, "cog.vtk\n");
    let share = server.sent.load(SeqCst) as f64 / server.cog.len() as f64;
    assert!(share < 0.05, "fetched {share}");
    sandbox.mesh(BOX);
    assert!(sandbox.read("cog.vtk") == sandbox.read("dem.vtk"));

    sandbox.refuses(&format!("mesh --dem {site}/dropped.tif {BOX}"), 1, &["dropped.tif", "connection"]);
    sandbox.refuses(&format!("mesh --dem {site}/gone.tif {BOX}"), 1, &["gone.tif", "404"]);
}
