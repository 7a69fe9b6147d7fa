import pytest

from listener import BROWSERS, Listener, start_browser


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1,localhost")  # where the driver listens
        with start_browser(request.param, downloads) as driver:
            yield Listener(driver, downloads)


@pytest.fixture
def listener(browser, here):
    browser.driver.set_window_size(1100, 900)
    yield browser
    assert browser.leave() == []
