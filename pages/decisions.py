from wdro_viz.ui import shell

shell.show(__file__)
