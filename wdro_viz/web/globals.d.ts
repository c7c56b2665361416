declare var Plotly: any;
declare var wdroViz: { files: string; host: Promise<any> };
