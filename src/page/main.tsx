import { render } from 'preact';
import { startCourier } from './data/courier.ts';
import { signIn } from './data/http.ts';
import { guardUnsaved } from './data/kept.ts';
import { notifyOfChanges } from './data/notifications.ts';
import { store } from './data/store.ts';
import './styles/index.css';
import { App } from './views/app.tsx';
import { shieldInputMethods } from './views/gestures.ts';

signIn();
notifyOfChanges();
shieldInputMethods();
guardUnsaved();
startCourier();
void store.start();
render(<App />, document.getElementById('app')!);
