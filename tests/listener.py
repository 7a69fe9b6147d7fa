"""Working the review page in a real browser, as a listener does."""

import csv
import shutil
import time
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

_PROGRAMS = {
    "chromium": (("chromium", "google-chrome"), "chromedriver"),
    "firefox": (("firefox-esr", "firefox"), "geckodriver"),
}
BROWSERS = tuple(_PROGRAMS)


def start_browser(name, downloads):
    """Return a headless browser that reaches no network, or skip the test if it is absent."""
    programs, driver_name = _PROGRAMS[name]
    program = next(filter(None, map(shutil.which, programs)), None)
    if not program or not (driver := shutil.which(driver_name)):
        pytest.skip(f"needs {name} and {driver_name}")
    if name == "chromium":
        options = webdriver.ChromeOptions()
        options.binary_location = program
        for flag in (
            "--headless",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ):
            options.add_argument(flag)
        preferences = {
            "download.default_directory": str(downloads),
            "profile.default_content_setting_values.automatic_downloads": 1,
        }
        options.add_experimental_option("prefs", preferences)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        return webdriver.Chrome(options, webdriver.ChromeService(driver))
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    for key, value in {
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        # As users have it. Automation switches it off, and all files would then share one storage.
        "security.fileuri.strict_origin_policy": True,
    }.items():
        options.set_preference(key, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def wait_until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Listener:
    """A person at the page. The page's clock stands still unless they listen."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def open(self, page, *, new_tab=False):
        """Open or reload a page, and return its tab."""
        if new_tab:
            self.driver.switch_to.new_window("tab")
        elif self.driver.current_url.startswith("file:"):
            assert self.errors() == []
        self.driver.get(Path(page).absolute().as_uri())
        self.run(
            "window.clock = performance.now(); performance.now = () => window.clock;"
            "window.errors = []; addEventListener('error', (event) => errors.push(event.message));"
        )
        return self.driver.current_window_handle

    def switch_to(self, tab):
        self.driver.switch_to.window(tab)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        """Return what can be seen of an element: nothing if it is hidden."""
        script = "const found = document.querySelector(arguments[0]);"
        return self.run(script + "return found.checkVisibility() ? found.innerText : ''", selector)

    def click(self, selector):
        self.find(selector).click()

    def actions(self):
        return webdriver.ActionChains(self.driver, duration=0)

    def type(self, keys):
        self.actions().send_keys(keys).perform()

    def listen(self):
        self.run("window.clock += 4000")

    def press(self, keys):
        """Listen to the question before each key."""
        for key in keys:
            self.listen()
            self.type(key)

    def asked(self):
        return self.text("#class"), self.text("#candidate figcaption")

    def save(self, to="verdicts.csv", name="verdicts.csv"):
        """Click Save, move the download to its place, and return its rows."""
        self.click("#save")
        file = self.downloads / name
        # Browsers write under another name first, and Firefox holds the place with an empty file.
        wait_until(lambda: list(self.downloads.iterdir()) == [file] and file.stat().st_size)
        return rows_of(shutil.move(file, to))

    def load(self, path):
        self.run("document.getElementById('loaded').textContent = ''")
        self.find("#file").send_keys(str(Path(path).absolute()))
        wait_until(lambda: self.text("#loaded"))
        return self.text("#loaded")

    def errors(self):
        """Return the page's script errors and requests, and in Chromium all its console too."""
        found = self.run(
            "const requests = performance.getEntriesByType('resource').map((entry) => entry.name);"
            "return [...errors, ...requests.filter((name) => !/^(data|blob):/.test(name))]"
        )
        return found + (self.driver.get_log("browser") if self.driver.name == "chrome" else [])

    def leave(self):
        """Close all tabs but a blank one, forget all answers, and return the errors."""
        errors, tabs = [], self.driver.window_handles
        self.driver.switch_to.new_window("tab")
        blank = self.driver.current_window_handle
        for tab in tabs:
            self.switch_to(tab)
            if self.driver.current_url.startswith("file:"):
                errors += self.errors()
                self.run("localStorage.clear()")
            self.driver.close()
        self.switch_to(blank)
        return errors
