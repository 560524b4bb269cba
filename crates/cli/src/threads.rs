//! The flag that sizes the thread pool, for every command that works in parallel.

#[derive(clap::Args)]
pub struct ThreadsFlag {
    /// How many threads to use; the result is the same with any number [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..), global = true)]
    #[arg(help_heading = "Run", hide_short_help = true)]
    threads: Option<u16>,
}

impl ThreadsFlag {
    /// With this thread in the pool, the PROJ context that it sets up serves the parallel steps too.
    pub fn start_pool(&self) -> Result<(), rayon::ThreadPoolBuildError> {
        let threads = self.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()
    }
}
