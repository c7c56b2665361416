from wdro_viz.cli import main

main()
