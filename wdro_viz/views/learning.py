from wdro_viz.views.page import Page

PAGE = Page("", ())
