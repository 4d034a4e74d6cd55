import { render } from 'preact';
import { signIn } from './api.ts';
import './styles/index.css';
import { App } from './views/app.tsx';

signIn();
render(<App />, document.getElementById('app')!);
