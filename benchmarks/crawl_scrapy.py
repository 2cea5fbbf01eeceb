"""Scrapy, tuned for a broad crawl, with XPath links and a seen-set. It writes no WARC.

python benchmarks/crawl_scrapy.py SEEDS COUNT_FILE [--polite]

With --polite it is set up for a web with latency: 1,000 connections, and a second between a
host's requests.
"""

import sys
from pathlib import Path

import scrapy
from scrapy.crawler import CrawlerProcess

IS_POLITE = sys.argv[3:] == ["--polite"]
SETTINGS = {
    "CONCURRENT_REQUESTS": 64,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "DOWNLOAD_DELAY": 0,
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.DownloaderAwarePriorityQueue",
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "DEPTH_PRIORITY": 1,
    "ROBOTSTXT_OBEY": True,
    "COOKIES_ENABLED": False,
    "RETRY_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_LEVEL": "ERROR",
}
POLITE = {
    "CONCURRENT_REQUESTS": 1000,
    "DOWNLOAD_DELAY": 1,
    "DOWNLOAD_TIMEOUT": 30,  # as Danica's idle_timeout
    "REACTOR_THREADPOOL_MAXSIZE": 100,  # for name look-up
    "LOG_LEVEL": "CRITICAL",
    # The other queue looks at every waiting host for each request, which stalls at 40,000.
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
}


class Sites(scrapy.Spider):
    name = "sites"
    pages = 0

    async def start(self):
        urls = Path(sys.argv[1]).read_text().split()
        self.seen = set(urls)
        for url in urls:
            # Or all front pages would come first, and their connections be closed by then.
            if IS_POLITE and self.crawler.engine.needs_backout():
                await self.crawler.signals.wait_for(scrapy.signals.scheduler_empty)
            yield scrapy.Request(url, dont_filter=True)

    def parse(self, response):
        self.pages += 1
        origin = "/".join(response.url.split("/", 3)[:3])
        for href in response.xpath("//a/@href").getall():
            url = origin + href if href.startswith("/") else href
            if url.startswith(f"{origin}/") and url not in self.seen:
                self.seen.add(url)
                yield scrapy.Request(url, dont_filter=True)

    def closed(self, reason):
        Path(sys.argv[2]).write_text(str(self.pages))


if __name__ == "__main__":
    process = CrawlerProcess(SETTINGS | POLITE if IS_POLITE else SETTINGS)
    process.crawl(Sites)
    process.start()
