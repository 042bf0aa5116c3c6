from contextlib import contextmanager


@contextmanager
def studio(settings):
    def render(*job):
        from reportgen.render.page import Renderer

        return Renderer(settings).render(*job)

    yield render
