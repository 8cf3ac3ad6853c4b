from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from seqexplore.ui.session import downloads


def test_a_click_that_a_redraw_overtook_still_gets_its_file(monkeypatch):
    monkeypatch.setattr(downloads, "_REMEMBERED", 3)
    storage = MemoryMediaFileStorage("/media")
    files = MediaFileManager(storage)
    downloads._forward(files)

    def draw(button, content):
        return files.add_deferred(lambda: content, "text/plain", button, element_id=button)

    def click(identity):
        return storage.get_file(files.execute_deferred(identity).removeprefix("/media/")).content

    forgotten, early = draw("png", b"picture"), draw("csv", b"one row")
    draw("csv", b"two rows")
    draw("svg", b"drawing")
    files.remove_orphaned_files()
    assert click(early) == b"two rows"
    assert click(forgotten) == b"picture"
