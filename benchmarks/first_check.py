"""Seconds from a site's link to the first check's verdict, in a new browser profile.

`python benchmarks/first_check.py dist/site [ID]`, on a site built with `--pyodide`: the browser
reaches only loopback, so a student's download comes on top. By default, the first assignment.
"""

import re
import sys
import time

from support.browser import browser_page, served, wait_for_python

TARGET = 60


def main(site: str, assignment: str = "") -> None:
    with served(site) as address, browser_page() as (page, _):
        start = time.perf_counter()
        page.goto(address)
        page.locator(f'a[href*="path={assignment}"]').first.click()
        wait_for_python(page)
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        page.get_by_text(re.compile("(passed|not attempted), ")).first.wait_for(state="attached")
        seconds = time.perf_counter() - start
    print(f"First check after {seconds:.0f} s (target: under {TARGET} s).")


if __name__ == "__main__":
    main(*sys.argv[1:])
