"""Working a page in a real browser, as a listener does."""

import base64
import io
import re
import shutil

import numpy as np
import pytest
import soundfile
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from serving import wait_until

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
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ):
            options.add_argument(flag)
        preferences = {
            "download.default_directory": str(downloads),
            "profile.default_content_setting_values.automatic_downloads": 1,
        }
        options.add_experimental_option("prefs", preferences)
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


class Listener:
    """A person at the page. The page's clock stands still unless they listen."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def open(self, page, *, new_tab=False):
        """Open or reload a file or an address, and return its tab."""
        if new_tab:
            self.driver.switch_to.new_window("tab")
        self.driver.get(page if isinstance(page, str) else page.absolute().as_uri())
        self.run(_WATCHING)
        self.wait_for_the_page()
        return self.driver.current_window_handle

    def switch_to(self, tab):
        self.driver.switch_to.window(tab)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return wait_until(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector))[0]

    def text(self, selector):
        """Return what can be seen of an element: nothing if it is hidden."""
        script = "const found = document.querySelector(arguments[0]);"
        return self.run(script + "return found?.checkVisibility() ? found.innerText : ''", selector)

    def wait_for(self, selector, text, seconds=20):
        wait_until(lambda: text in self.text(selector), seconds)

    def wait_for_the_page(self):
        """Wait until it has dealt with the last key, and drawn what it shows."""
        wait_until(lambda: self.run(_IS_AT_REST))

    def click(self, selector):
        wait_until(self.find(selector).is_displayed)
        self.run("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        self.find(selector).click()
        self.wait_for_the_page()

    def go_to(self, screen):
        self.click(f"nav a[href='#{screen}']")

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)
        self.run("document.activeElement.blur()")

    def actions(self):
        return webdriver.ActionChains(self.driver, duration=0)

    def drag(self, selector, start, end):
        """Drag across an element, between two shares of its width."""
        width, actions = self.find(selector).size["width"], self.actions()
        actions.move_to_element_with_offset(self.find(selector), (start - 0.5) * width, 0)
        actions.click_and_hold().move_by_offset((end - start) * width, 0).release().perform()

    def type(self, keys):
        self.actions().send_keys(keys).perform()
        self.wait_for_the_page()

    def listen(self):
        self.run("window.clock += 4000")

    def press(self, keys):
        """Listen to the question before each key."""
        for key in keys:
            self.listen()
            self.type(key)

    def asked(self):
        """Return the class, the file and the seconds."""
        place = re.search(r"(\S+) at ([\d.]+) s", self.text("#candidate figcaption"))
        return place and (self.text("#class"), place[1], float(place[2]))

    def played(self, figure):
        """Wait until a figure's sound plays, and return its samples and their rate."""
        audio = f"document.querySelector('{figure} audio')"
        wait_until(lambda: self.run(f"return {audio}.currentTime > 0"))
        address = self.driver.execute_async_script(
            "const reader = new FileReader(); reader.onload = () => arguments[0](reader.result);"
            f"reader.readAsDataURL(blobs[{audio}.src]);"
        )
        return soundfile.read(io.BytesIO(base64.b64decode(address.partition(",")[2])))

    def brightest(self, figure):
        """Return the seconds and hertz of the brightest pixel, by the axes; and if it is boxed."""
        x, y, box, seconds, hertz = self.run(_BRIGHTEST, self.find(figure))
        readings = []
        for place, labels in ((x, seconds), (y, hertz)):
            values = [float(text.split()[0]) * (1000 if "k" in text else 1) for text, _ in labels]
            readings.append(np.polyval(np.polyfit([at for _, at in labels], values, 1), place))
        return *readings, box[0] <= x <= box[1]

    def save(self, to, button="#save"):
        """Click Save, and move the download."""
        self.click(button)

        # Browsers write under another name first, and Firefox holds the place with an empty file.
        def whole():
            files = list(self.downloads.iterdir())
            return (
                len(files) == 1
                and files[0].name.endswith(".answers.json")
                and files[0].stat().st_size
                and files[0]
            )

        return shutil.move(wait_until(whole), to)

    def errors(self):
        """Return the page's script errors, and its requests to anything but its own server."""
        return self.run(_ERRORS)

    def leave(self):
        """Close all tabs but a blank one, forget all answers, and return the errors."""
        errors, tabs = [], self.driver.window_handles
        self.driver.switch_to.new_window("tab")
        blank = self.driver.current_window_handle
        for tab in tabs:
            self.switch_to(tab)
            if self.run("return Boolean(window.errors)"):
                errors += self.errors()
                self.run("localStorage.clear()")
                self.driver.delete_all_cookies()
            self.driver.close()
        self.switch_to(blank)
        return errors


_WATCHING = """
window.clock = performance.now();
performance.now = () => window.clock;
window.errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
// The page may not fetch what it plays, so that is kept here.
const addressOf = URL.createObjectURL;
window.blobs = {};
URL.createObjectURL = (blob) => { const url = addressOf(blob); blobs[url] = blob; return url; };
"""
_IS_AT_REST = """
const isShown = (canvas) => canvas.closest("#candidate, #recording")?.checkVisibility();
return document.getElementById("questions").ariaBusy !== "true"
  && document.querySelector("nav [aria-current]")?.hash === (location.hash || "#questions")
  && [...document.querySelectorAll("canvas")].filter(isShown).every((canvas) => canvas.width);
"""
_ERRORS = """
const requests = performance.getEntriesByType("resource").map((entry) => entry.name);
const isOurs = (name) => /^(data|blob):/.test(name) || name.startsWith(location.href.split("#")[0]);
return [...errors, ...requests.filter((name) => !isOurs(name))];
"""
_BRIGHTEST = """
const [canvas, box, seconds, hertz] = ["canvas", ".box", ".seconds", ".hertz"].map((name) =>
  arguments[0].querySelector(name));
const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
let best = 0;
for (let n = 0; n < pixels.length / 4; n++) if (pixels[4 * n + 1] > pixels[4 * best + 1]) best = n;
const frame = canvas.getBoundingClientRect();
const middles = (axis, side, size) => [...axis.children].map((label) => {
  const place = label.getBoundingClientRect();
  return [label.textContent, place[side] + place[size] / 2];
});
return [
  frame.left + ((best % canvas.width) + 0.5) / canvas.width * frame.width,
  frame.top + (Math.floor(best / canvas.width) + 0.5) / canvas.height * frame.height,
  [box.getBoundingClientRect().left, box.getBoundingClientRect().right],
  middles(seconds, "left", "width"),
  middles(hertz, "top", "height"),
];
"""


def pitch_of(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)
